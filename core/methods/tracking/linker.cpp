#include "core/methods/tracking/linker.hpp"

#include <algorithm>
#include <set>

#include "core/base/parallel.hpp"
#include "core/methods/tracking/assignment.hpp"
#include "core/methods/tracking/link_graph.hpp"

namespace cellreel {
namespace {

// Costs are negative log-likelihoods. Lengths enter in units of the movie's own cells and steps.
constexpr double startCost = 12;
constexpr double endCost = 7;
constexpr double costAtTheBorder = 4;
constexpr double divisionCost = 4;
constexpr double earlyDivisionCost = 3;
constexpr double costOfAnAbsence = 2;
constexpr double sizeWeight = 3;
constexpr double overlapWeight = 2;
constexpr int shortestCycleFrames = 5;
/// A fast cell may miss its predicted place by this share of its speed.
constexpr double ownScale = 0.2;

/// The tail is heavy, since cells sometimes jump.
double costOfMissing(double distance, double scale) {
  return 3 * std::log1p(distance * distance / (4 * scale * scale));
}

/// From how much less a choice costs than the next best.
float doubtOf(double lead) {
  return static_cast<float>(1 / (1 + std::exp(lead / 3)));
}

/// The end of a track that may go on.
struct Tip {
  Visit visit;
  Detection cell;
  std::optional<Point> velocity{};
  int absences = 0;
  std::optional<int> bornAt{};
};

struct Division {
  int mother = 0;
  std::array<int, 2> daughters{};
  /// Against leaving all three unlinked.
  double cost = 0;
  /// Against the links that it replaces.
  double change = 0;
};

/// The links from the tips into one frame.
class FrameLinker {
 public:
  FrameLinker(const std::vector<Tip>& tips, const Detections& found, int frame, const LinkSettings& settings)
      : tips_(tips),
        found_(found),
        frame_(frame),
        settings_(settings),
        index_(found.cells, settings.frame),
        options_(tips.size()),
        suitors_(found.cells.size()),
        owners_(found.cells.size(), -1) {
    forEachTip([this](int tip) { listOptions(tip); });
    for (int tip = 0; tip < std::ssize(tips); ++tip)
      for (const Option option : options_[tip]) suitors_[option.column].push_back(tip);
    chosen_ = assignOptimally(options_, static_cast<int>(owners_.size()));
    for (int tip = 0; tip < std::ssize(tips); ++tip)
      if (chosen_[tip] >= 0) owners_[chosen_[tip]] = tip;
    if (settings.divisions) findDivisions();
  }

  /// For each tip its cell; -1 for none, and less for a mother.
  const std::vector<int>& chosen() const { return chosen_; }
  /// How much less a tip's link costs than any other of the tip's or the cell's, or than none.
  double leadOf(int tip) const {
    const auto costOf = [&](int of, int cell) { return std::ranges::find(options_[of], cell, &Option::column)->cost; };
    double rival = 0;
    for (const auto [cell, cost] : options_[tip])
      if (cell != chosen_[tip]) rival = lesser(rival, cost);
    for (const int other : suitors_[chosen_[tip]])
      if (other != tip) rival = lesser(rival, costOf(other, chosen_[tip]));
    return rival - costOf(tip, chosen_[tip]);
  }
  const std::vector<Division>& divisions() const { return divisions_; }

 private:
  static constexpr int divided = -2;

  void forEachTip(const auto& work) const {
    constexpr int tipsWorthAThread = 128;
    parallelInStretches(static_cast<int>(tips_.size()), tipsWorthAThread, [&](int first, int end) {
      for (int tip = first; tip < end; ++tip) work(tip);
    });
  }

  double elapsed(const Tip& tip) const { return frame_ - tip.visit.frame; }
  Point driftOf(const Tip& tip) const { return tip.velocity.value_or(Point()) * settings_.motion.persistence; }
  Point expected(const Tip& tip) const { return tip.cell.centre + driftOf(tip) * elapsed(tip); }
  double diameterOf(const Tip& tip) const { return greater(settings_.motion.diameter, tip.cell.diameter()); }
  double scaleOf(const Tip& tip) const {
    return std::max({tip.velocity ? settings_.motion.surprise : settings_.motion.step, settings_.reach / 30,
                     ownScale * tip.velocity.value_or(Point()).length()}) *
           std::sqrt(elapsed(tip));
  }

  /// Cells enter and leave at the border.
  double eased(double cost, Point place) const {
    const double inward =
        std::min({place.x, place.y, settings_.frame.width - 1 - place.x, settings_.frame.height - 1 - place.y});
    return std::lerp(costAtTheBorder, cost, clamped(inward / settings_.motion.diameter - 0.6, 0.0, 1.0));
  }
  double worthOf(const Tip& tip) const { return eased(endCost, expected(tip)) - costOfAnAbsence * tip.absences; }
  double worthOf(int cell) const { return eased(startCost, found_.cells[cell].centre); }

  double overlapShare(const Tip& tip, int cell, double distance) const {
    if (tip.absences > 0 || found_.jump != Point()) return greater(0.0, 1 - distance / diameterOf(tip));
    const auto found = std::ranges::lower_bound(found_.overlaps, Overlap{cell, tip.visit.cell, 0});
    if (found == found_.overlaps.end() || found->later != cell || found->earlier != tip.visit.cell) return 0;
    return 1.0 * found->pixels / lesser(tip.cell.area, found_.cells[cell].area);
  }

  void listOptions(int number) {
    const Tip& tip = tips_[number];
    for (const int cell :
         index_.nearestWithin(expected(tip) - driftOf(tip), settings_.reach * std::sqrt(elapsed(tip)))) {
      const double distance = (found_.cells[cell].centre - expected(tip)).length();
      const double cost = costOfMissing(distance, scaleOf(tip)) +
                          sizeWeight * std::abs(std::log(1.0 * tip.cell.area / found_.cells[cell].area)) +
                          overlapWeight * (1 - overlapShare(tip, cell, distance)) - worthOf(tip) - worthOf(cell);
      if (cost < 0) options_[number].push_back({cell, cost});
    }
    // A far reach must not make the problem dense.
    constexpr std::size_t mostOptions = 12;
    std::ranges::sort(options_[number], {}, [](Option option) { return std::pair(option.cost, option.column); });
    options_[number].resize(lesser(options_[number].size(), mostOptions));
  }

  /// Daughters are alike, lie to either side of their mother, and together have about once or twice her area.
  double costOfDividing(const Tip& mother, int first, int second) const {
    const Detection& a = found_.cells[first];
    const Detection& b = found_.cells[second];
    const double diameter = diameterOf(mother);
    const double offCentre = ((a.centre + b.centre - mother.cell.centre - expected(mother)) * 0.5).length();
    const double growth = (1.0 * a.area + b.area) / mother.cell.area;
    const bool early = mother.bornAt && frame_ - *mother.bornAt < shortestCycleFrames;
    return divisionCost + (early ? earlyDivisionCost : 0) +
           costOfMissing(offCentre, greater(0.21 * diameter, scaleOf(mother))) +
           sizeWeight * (std::abs(std::log(1.0 * a.area / b.area)) +
                         std::max({0.0, std::log(growth / 2), std::log(0.8 / growth)})) +
           4 * greater(0.0, ((a.centre - b.centre).length() - scaleOf(mother)) / diameter - 1.5) - worthOf(mother) -
           worthOf(first) - worthOf(second);
  }

  /// Every division leaves a cell that no link explains.
  std::vector<Division> possibleDivisionsOf(int number) const {
    const Tip& tip = tips_[number];
    std::vector<int> near = index_.nearestWithin(tip.cell.centre, greater(settings_.reach, 1.5 * diameterOf(tip)));
    if (std::ranges::none_of(near, [&](int cell) { return owners_[cell] < 0; })) return {};
    constexpr std::size_t mostNear = 6;
    std::ranges::sort(
        near, {}, [&](int cell) { return std::pair((found_.cells[cell].centre - tip.cell.centre).length(), cell); });
    near.resize(lesser(near.size(), mostNear));
    std::vector<Division> possible;
    for (const int first : near)
      for (const int second : near)
        if (first < second && (owners_[first] < 0 || owners_[second] < 0))
          if (const double cost = costOfDividing(tip, first, second); cost < 0)
            possible.push_back({number, {first, second}, cost});
    return possible;
  }

  struct Outcome {
    /// Of the whole frame, against the links as they are.
    double change = HUGE_VAL;
    std::vector<std::pair<int, int>> links;
  };

  /// Assigns the tips nearby again without the division's three cells.
  Outcome outcomeOf(const Division& division) const {
    const auto [first, second] = division.daughters;
    if (chosen_[division.mother] == divided || owners_[first] == divided || owners_[second] == divided) return {};
    std::set<int> tips{division.mother};
    for (const int cell : {first, second, chosen_[division.mother]})
      if (cell >= 0) tips.insert(suitors_[cell].begin(), suitors_[cell].end());
    std::erase_if(tips, [&](int tip) { return chosen_[tip] == divided; });

    Outcome outcome{division.cost, {}};
    std::vector<int> cells;
    std::vector<std::vector<Option>> rows;
    for (const int tip : tips) {
      std::vector<Option>& row = rows.emplace_back();
      for (const auto [cell, cost] : options_[tip]) {
        if (cell == chosen_[tip]) outcome.change -= cost;
        if (tip == division.mother || cell == first || cell == second ||
            (owners_[cell] != -1 && !tips.contains(owners_[cell])))
          continue;
        if (std::ranges::count(cells, cell) == 0) cells.push_back(cell);
        row.push_back({static_cast<int>(std::ranges::find(cells, cell) - cells.begin()), cost});
      }
    }
    const std::vector<int> columns = assignOptimally(rows, static_cast<int>(cells.size()));
    for (std::size_t row = 0; const int tip : tips) {
      if (columns[row] >= 0) outcome.change += std::ranges::find(rows[row], columns[row], &Option::column)->cost;
      outcome.links.emplace_back(tip, columns[row] >= 0 ? cells[columns[row]] : -1);
      ++row;
    }
    return outcome;
  }

  void findDivisions() {
    std::vector<std::vector<Division>> byMother(tips_.size());
    forEachTip([&](int tip) {
      byMother[tip] = possibleDivisionsOf(tip);
      for (Division& division : byMother[tip]) division.change = outcomeOf(division).change;
    });
    std::vector<Division> gainful;
    for (const std::vector<Division>& possible : byMother)
      std::ranges::copy_if(possible, std::back_inserter(gainful), [](const Division& each) { return each.change < 0; });
    std::ranges::stable_sort(gainful, {}, &Division::change);
    for (const Division& division : gainful) {
      const Outcome outcome = outcomeOf(division);
      if (outcome.change >= 0) continue;
      for (const auto& [tip, cell] : outcome.links)
        if (chosen_[tip] >= 0) owners_[chosen_[tip]] = -1;
      for (const auto& [tip, cell] : outcome.links) {
        chosen_[tip] = cell;
        if (cell >= 0) owners_[cell] = tip;
      }
      chosen_[division.mother] = owners_[division.daughters[0]] = owners_[division.daughters[1]] = divided;
      divisions_.emplace_back(division).change = outcome.change;
    }
  }

  const std::vector<Tip>& tips_;
  const Detections& found_;
  int frame_;
  const LinkSettings& settings_;
  DetectionIndex index_;
  std::vector<std::vector<Option>> options_;
  /// For each cell, the tips that have it as an option, and the one that has it.
  std::vector<std::vector<int>> suitors_;
  std::vector<int> owners_;
  std::vector<int> chosen_;
  std::vector<Division> divisions_;
};

Links linkFrameByFrame(const MovieDetections& movie, const LinkSettings& settings,
                       const std::function<void(double)>& report) {
  Links links;
  links.byFrame.resize(movie.size());
  std::vector<Tip> tips;
  for (int frame = 0; frame < std::ssize(movie); ++frame) {
    if (report) report(static_cast<double>(frame) / static_cast<double>(movie.size()));
    if (!movie[frame]) continue;
    const std::vector<Detection>& cells = movie[frame]->cells;
    for (Tip& tip : tips) tip.cell.centre = tip.cell.centre + movie[frame]->jump;
    const FrameLinker linker(tips, *movie[frame], frame, settings);
    links.byFrame[frame].resize(cells.size());
    std::vector<Tip> next(cells.size());
    for (int cell = 0; cell < std::ssize(cells); ++cell) next[cell] = {.visit = {frame, cell}, .cell = cells[cell]};

    for (const Division& division : linker.divisions())
      for (const int daughter : division.daughters) {
        links[{frame, daughter}] = {tips[division.mother].visit, true, doubtOf(-division.change)};
        next[daughter].bornAt = frame;
      }
    for (std::size_t number = 0; number < tips.size(); ++number) {
      Tip& tip = tips[number];
      const int cell = linker.chosen()[number];
      if (cell == -1 && ++tip.absences <= settings.gap) next.push_back(tip);
      if (cell < 0) continue;
      links[{frame, cell}] = {tip.visit, false, doubtOf(linker.leadOf(static_cast<int>(number)))};
      const Point step = (cells[cell].centre - tip.cell.centre) * (1.0 / (frame - tip.visit.frame));
      next[cell].velocity = step * 0.7 + tip.velocity.value_or(step) * 0.3;
      next[cell].bornAt = tip.bornAt;
    }
    tips = std::move(next);
  }
  return links;
}

}  // namespace

Links linkCells(const MovieDetections& movie, const LinkSettings& settings, const std::function<void(double)>& report) {
  Links links = linkFrameByFrame(movie, settings, report);
  LinkGraph graph(movie, settings, links);
  reviewDivisions(graph);
  if (settings.fastCells) linkFastCells(graph);
  closeGaps(graph);
  adoptThirdDaughters(graph);
  return links;
}

}  // namespace cellreel
