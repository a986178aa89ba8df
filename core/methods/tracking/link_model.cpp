#include "core/methods/tracking/link_model.hpp"

#include <numbers>
#include <opencv2/core.hpp>

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

constexpr double medianOfHalfT = 0.765;

/// How far to trust so many values against what was assumed before.
double trustIn(std::size_t count) {
  constexpr double worthOfAnAssumption = 4;
  return static_cast<double>(count) / (static_cast<double>(count) + worthOfAnAssumption);
}

double shareFrom(double count, double total, double assumed, double least, double most) {
  constexpr double worthOfAnAssumption = 30;
  return clamped((count + worthOfAnAssumption * assumed) / (total + worthOfAnAssumption), least, most);
}

template <class Item>
std::vector<double> valuesOf(const std::vector<Item>& items, const auto& valueOf) {
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(), [&](const Item& item) { return std::invoke(valueOf, item); });
  return values;
}

/// For values in a unit of which nothing is assumed. Nothing unless there are enough that differ.
std::optional<Variation> spreadOf(std::vector<double> values) {
  constexpr std::size_t fewest = 20;
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  const double middle = median(values);
  for (double& value : values) value = std::abs(value - middle);
  const double scale = median(values) / medianOfHalfT;
  return values.size() >= fewest && scale > 0 ? std::optional(Variation{middle, scale}) : std::nullopt;
}

/// Against a cell that is drawn from all. Their tails are left out, lest rare cells link to anything like them.
double oddsAgainst(const Variation& all, double density) {
  return density / all.densityAt(all.middle + all.scale / 2);
}

/// Against any direction. The axis of a round cell tells nothing.
double oddsOfTurning(const Variation& turn, const ShapeChange& change) {
  const double scale = turn.scale / greater(change.stretch, turn.scale / 2);
  const double tail = 1 + std::pow(change.turn / scale, 2) / 3;
  // The mean of 1 / tail² over all angles.
  const double steepness = 1 / (3 * scale * scale);
  const double mean = (2 + steepness) / (2 * (1 + steepness) * std::sqrt(1 + steepness));
  return 1 / (tail * tail * mean);
}

Variation refittedTurns(const Variation& assumed, const std::vector<ShapeChange>& changes) {
  constexpr double leastStretch = 0.15;
  std::vector<double> turns;
  double stretches = 0;
  for (const ShapeChange& change : changes)
    if (change.stretch > leastStretch) {
      turns.push_back(change.turn * change.stretch);
      stretches += change.stretch;
    }
  Variation fitted = assumed.refittedAroundZero(turns, 0.04);
  // A sine cannot pass 1, so it understates wide turns. Any direction gives a median of 0.7.
  const double usual = medianOfHalfT * fitted.scale * static_cast<double>(turns.size()) / greater(stretches, 1e-9);
  fitted.scale /= greater(0.2, 1 - std::pow(usual / 0.7, 2));
  return fitted;
}

Silhouette lineBetween(const Silhouette& first, const Silhouette& second) {
  Silhouette line = first;
  const Point way = second.centre - first.centre;
  line.axis = way * (1 / greater(way.length(), 1e-9));
  line.stretch = 1;
  return line;
}

/// Least squares in which far misses count less, for the first `leadCount` leads.
Forecast refittedForecast(const Forecast& assumed, const std::vector<LinkEvidence::Step>& steps, int leadCount) {
  Forecast forecast = assumed;
  for (int round = 0; round < 4; ++round) {
    const cv::Vec3d before(assumed.weights.data());
    constexpr double stiffness = 10;
    cv::Matx33d normal = cv::Matx33d::eye() * stiffness;
    cv::Vec3d sums = before * stiffness;
    std::vector<double> along;
    std::vector<double> across;
    for (const auto& [leads, taken, cell] : steps) {
      const double variance = std::pow(leads.unit * forecast.scale(), 2);
      const Point miss = taken - forecast.stepOf(leads);
      const double weight = 5 / (3 * variance + miss.dot(miss));
      for (int a = 0; a < leadCount; ++a) {
        sums[a] += weight * leads.steps.at(a).dot(taken);
        for (int b = 0; b < leadCount; ++b) normal(a, b) += weight * leads.steps.at(a).dot(leads.steps.at(b));
      }
      along.push_back(miss.dot(cell.axis) / leads.unit);
      across.push_back(miss.dot({-cell.axis.y, cell.axis.x}) / leads.unit);
      if (miss.z != 0) across.push_back(miss.z / leads.unit);
    }
    std::ranges::copy(normal.solve(sums, cv::DECOMP_CHOLESKY).val, forecast.weights.begin());
    constexpr double leastScale = 0.1;
    forecast.along = Variation{0, assumed.along}.refittedAroundZero(along, leastScale).scale;
    forecast.across = Variation{0, assumed.across}.refittedAroundZero(across, leastScale).scale;
  }
  return forecast;
}

}  // namespace

double densityInAPlane(double distance, double scale) {
  const double tail = 1 + distance * distance / (3 * scale * scale);
  return 1 / (2 * std::numbers::pi * scale * scale * tail * tail * std::sqrt(tail));
}

double Variation::densityAt(double value) const {
  const double deviation = (value - middle) / scale;
  const double tail = 1 + deviation * deviation / 3;
  return 2 / (std::numbers::pi * std::numbers::sqrt3 * scale * tail * tail);
}

Variation Variation::refitted(std::vector<double> values, double leastScale) const {
  const double fitted = std::lerp(middle, median(values), trustIn(values.size()));
  for (double& value : values) value -= fitted;
  return {fitted, refittedAroundZero(std::move(values), leastScale).scale};
}

Variation Variation::refittedAroundZero(std::vector<double> values, double leastScale) const {
  for (double& value : values) value = std::abs(value);
  return {0, greater(leastScale, std::lerp(scale, median(values) / medianOfHalfT, trustIn(values.size())))};
}

Silhouette::Silhouette(const Detection& cell, Size frame, double usualDiameter)
    : centre(cell.centre),
      area(cell.area),
      logArea(std::log(area)),
      diameter(cell.diameter()),
      length(cell.length()),
      stretch(cell.stretch.length()),
      brightness(cell.brightness) {
  const double cosine = stretch > 0 ? clamped(cell.stretch.x / stretch, -1.0, 1.0) : 1;
  axis = {std::sqrt((1 + cosine) / 2), std::copysign(std::sqrt((1 - cosine) / 2), cell.stretch.y)};
  const auto [inX, inY] = cell.cutsBy(frame);
  const double hidden = 0.46 * usualDiameter * greater(0.0, 1 - area / pixelsOfACell(frame, usualDiameter));
  if (inX) centre.x += 2 * centre.x < frame.width ? -hidden : hidden;
  if (inY) centre.y += 2 * centre.y < frame.height ? -hidden : hidden;
  isCut = inX || inY || cell.isCutInDepth(frame);
}

ShapeChange::ShapeChange(const Silhouette& from, const Silhouette& to)
    : growth(to.logArea - from.logArea),
      stretching(to.stretch - from.stretch),
      brightening(to.brightness - from.brightness),
      turn(std::abs(from.axis.dot({-to.axis.y, to.axis.x}))),
      stretch(std::sqrt(from.stretch * to.stretch)) {
  if (!(growth > 0 ? from : to).isCut) return;
  // What the border hides may be any part of the cell.
  growth *= 0.15;
  stretching *= 0.2;
  brightening *= 0.3;
  stretch = 0;
}

Cleavage::Cleavage(const Silhouette& mother, Point expected, const Silhouette& first, const Silhouette& second)
    : centre((first.centre * first.area + second.centre * second.area) * (1 / (first.area + second.area))),
      miss((centre - expected).length()),
      diameter(mother.diameter),
      motherSize(mother.logArea),
      growth(std::log(first.area + second.area) - mother.logArea),
      inequality(first.logArea - second.logArea),
      parting(std::log(greater(1.0, (first.centre - second.centre).length()) / mother.length)),
      distance(greater(1.0, (first.centre - second.centre).length())),
      alignments{ShapeChange(mother, lineBetween(first, second)), ShapeChange(first, lineBetween(first, second)),
                 ShapeChange(second, lineBetween(first, second))},
      stretchings{first.stretch - mother.stretch, second.stretch - mother.stretch},
      brightenings{(first.brightness + second.brightness) / 2 - mother.brightness,
                   first.brightness - second.brightness} {
  if (!first.isCut && !second.isCut) return;
  // The border may hide much of a daughter.
  growth = greater(growth, growth / 3);
  if ((inequality < 0 ? first : second).isCut) inequality /= 3;
}

Point Forecast::stepOf(const Leads& leads) const {
  return leads.steps[0] * weights[0] + leads.steps[1] * weights[1] + leads.steps[2] * weights[2];
}

double Forecast::densityAt(Point miss, const Silhouette& cell, double unit) const {
  const double ofAlong = miss.dot(cell.axis) / (along * unit);
  const double ofAcross = miss.dot({-cell.axis.y, cell.axis.x}) / (across * unit);
  const double ofDepth = miss.z / (across * unit);
  return densityInAPlane(std::sqrt(ofAlong * ofAlong + ofAcross * ofAcross + ofDepth * ofDepth), 1) /
         (along * across * unit * unit);
}

double DivisionModel::oddsOf(const Cleavage& cleavage, const std::array<Variation, 2>& all, double slack) const {
  const auto& [size, stretch] = all;
  double odds =
      motherSize ? clamped(motherSize->densityAt(cleavage.motherSize) / size.densityAt(cleavage.motherSize), 0.1, 5.0)
                 : 1;
  odds *= oddsAgainst(size, growth.densityAt(cleavage.growth));
  odds *= oddsAgainst(size, inequality.densityAt(cleavage.inequality));
  odds *= parting.densityAt(cleavage.parting) / (std::numbers::pi * cleavage.distance * cleavage.distance);
  odds *= densityInAPlane(cleavage.miss, greater(slack, offCentre.scale * cleavage.diameter));
  odds *= oddsOfTurning(alignment[0], cleavage.alignments[0]);
  // Sisters are alike, so together their shapes tell only as much as one.
  double ofShapes = 1;
  for (std::size_t own = 0; own < 2; ++own)
    ofShapes *= oddsOfTurning(alignment[1], cleavage.alignments.at(own + 1)) *
                oddsAgainst(stretch, stretching.densityAt(cleavage.stretchings.at(own)));
  return odds * std::sqrt(ofShapes);
}

DivisionModel DivisionModel::refitted(const std::vector<Cleavage>& cleavages, const Variation& size) const {
  std::array<std::vector<ShapeChange>, 2> alignments;
  std::vector<double> stretchings;
  std::vector<double> misses;
  double lopsided = 0;
  for (const Cleavage& cleavage : cleavages) {
    alignments[0].push_back(cleavage.alignments[0]);
    alignments[1].insert(alignments[1].end(), cleavage.alignments.begin() + 1, cleavage.alignments.end());
    stretchings.insert(stretchings.end(), cleavage.stretchings.begin(), cleavage.stretchings.end());
    lopsided += cleavage.miss > cleavage.distance / 4 ? 1 : 0;
    // In a plane, the median miss is 1.7 times that along a line.
    misses.push_back(cleavage.miss / (1.7 * cleavage.diameter));
  }
  return {.motherSize = size.refitted(valuesOf(cleavages, &Cleavage::motherSize), 0.15),
          .growth = growth.refitted(valuesOf(cleavages, &Cleavage::growth), 0.03),
          .inequality = inequality.refittedAroundZero(valuesOf(cleavages, &Cleavage::inequality), 0.1),
          .parting = parting.refitted(valuesOf(cleavages, &Cleavage::parting), 0.08),
          .stretching = stretching.refitted(stretchings, 0.1),
          .alignment = {refittedTurns(alignment[0], alignments[0]), refittedTurns(alignment[1], alignments[1])},
          .offCentre = offCentre.refittedAroundZero(misses, 0.02),
          .lopsidedShare = std::lerp(lopsidedShare, lopsided / greater(1.0, static_cast<double>(misses.size())),
                                     trustIn(misses.size()))};
}

void LinkEvidence::add(const LinkEvidence& more) {
  const auto append = [](auto& own, const auto& others) { own.insert(own.end(), others.begin(), others.end()); };
  append(steps[0], more.steps[0]);
  append(steps[1], more.steps[1]);
  append(changes, more.changes);
  append(cleavages, more.cleavages);
  append(sizes, more.sizes);
  append(stretches, more.stretches);
  append(brightnesses, more.brightnesses);
  cells += more.cells;
  starts += more.starts;
  ends += more.ends;
}

LinkModel::LinkModel(double area, double step, double persistence)
    : blind{{{{0, 1, 0}, step, step}, {{persistence / 2, 1 - persistence / 2, 0}, step, step}}},
      informed{{{{0, 1, 0.7}, 0.8 * step, 0.8 * step},
                {{persistence / 2, 1 - persistence / 2, 0.5}, 0.8 * step, 0.8 * step}}},
      size{std::log(area), 0.4} {}

double LinkModel::oddsOfBrightening(double change, double slack) const {
  if (!brightness || !std::isfinite(change)) return 1;
  const Variation usual{brightening.middle, lesser(slack * brightening.scale, brightness->scale)};
  return std::lerp(oddsAgainst(*brightness, usual.densityAt(change)), 1, 0.1 * slack);
}

double LinkModel::oddsOfLooks(const ShapeChange& change) const {
  return oddsAgainst(size, growth.densityAt(change.growth)) *
         oddsAgainst(stretch, stretching.densityAt(change.stretching)) * oddsOfTurning(turn, change);
}

double LinkModel::oddsOfAMistake(const ShapeChange& change) const {
  return oddsAgainst(size, Variation{0, 0.45}.densityAt(change.growth));
}

double LinkModel::oddsOf(const ShapeChange& change, double ofItsPlace, double ofAnyPlaceNear, bool mayBeCut) const {
  return std::lerp(ofItsPlace * oddsOfLooks(change) * oddsOfBrightening(change.brightening, 1),
                   ofAnyPlaceNear * oddsOfAMistake(change) * oddsOfBrightening(change.brightening, 3),
                   mayBeCut ? 0.4 : mistakeShare);
}

// Cells that are cut in two can pass for the movie's kind of division, so the vague kind always stays possible.
double LinkModel::oddsOf(const Cleavage& cleavage, double slack) const {
  // It is favoured over a new cell, since the review can undo a division once the later frames are known.
  const double weightOfOtherKinds = 0.3 + 30 * startShare;
  return (divisionShare * division.oddsOf(cleavage, {size, stretch}, slack) +
          weightOfOtherKinds * DivisionModel().oddsOf(cleavage, {size, stretch}, slack)) *
         oddsOfBrightening(cleavage.brightenings[0], 3) * oddsOfBrightening(cleavage.brightenings[1], 2);
}

double LinkModel::oddsOfASister(const Cleavage& cleavage) const {
  const DivisionModel vague;
  constexpr double favour = 20;
  return favour * oddsOfBrightening(cleavage.brightenings[1], 2) * division.lopsidedShare *
         (divisionShare + startShare) * oddsAgainst(size, vague.inequality.densityAt(cleavage.inequality)) *
         vague.parting.densityAt(cleavage.parting) / (2 * std::numbers::pi * cleavage.distance * cleavage.distance);
}

bool LinkModel::growsVisibly() const {
  return growth.middle > greater(0.025, growth.scale / 2);
}

int LinkModel::shortestCycle() const {
  return static_cast<int>(lesser(4.0, std::numbers::ln2 / (2 * greater(growth.middle, 1e-3))));
}

LinkModel LinkModel::refitted(const LinkEvidence& evidence) const {
  LinkModel model = *this;
  parallelFor(4, [&](int task) {
    Forecast& own = (task < 2 ? model.blind : model.informed).at(task % 2);
    own = refittedForecast(own, evidence.steps.at(task % 2), task < 2 ? 2 : 3);
  });
  model.size = size.refitted(evidence.sizes, 0.3);
  model.stretch = stretch.refitted(evidence.stretches, 0.25);

  const std::vector<ShapeChange>& changes = evidence.changes;
  model.growth = growth.refitted(valuesOf(changes, &ShapeChange::growth), 0.02);
  model.stretching = stretching.refitted(valuesOf(changes, &ShapeChange::stretching), 0.04);
  model.turn = refittedTurns(turn, changes);
  if (const auto all = spreadOf(evidence.brightnesses))
    if (const auto change = spreadOf(valuesOf(changes, &ShapeChange::brightening))) {
      model.brightness = all;
      model.brightening = {change->middle, greater(change->scale, 0.05 * all->scale)};
    }

  const std::vector<Cleavage>& cleavages = evidence.cleavages;
  model.division = division.refitted(cleavages, model.size);

  const auto linkCount = static_cast<double>(changes.size());
  const auto mistakes = std::ranges::count_if(changes, [&](const ShapeChange& change) {
    return model.oddsOfLooks(change) < mistakeShare * model.oddsOfAMistake(change);
  });
  model.mistakeShare = shareFrom(static_cast<double>(mistakes), linkCount, mistakeShare, 0.003, 0.2);
  model.divisionShare = shareFrom(static_cast<double>(cleavages.size()), linkCount, divisionShare, 0.005, 0.3);
  model.startShare = shareFrom(evidence.starts, evidence.cells, startShare, 0.002, 0.2);
  model.endShare = shareFrom(evidence.ends, evidence.cells, endShare, 0.002, 0.2);
  return model;
}

}  // namespace cellreel
