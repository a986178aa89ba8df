#include "core/methods/tracking/frame_linker.hpp"

#include <numeric>

#include "core/base/parallel.hpp"
#include "core/methods/tracking/assignment.hpp"
#include "core/methods/tracking/beliefs.hpp"

namespace cellreel {
namespace {

/// Of the cells at the border, this share comes or goes.
constexpr double shareAtTheBorder = 0.3;

std::vector<Detection> placesOf(const auto& items, const auto& centreOf) {
  std::vector<Detection> places;
  places.reserve(items.size());
  for (const auto& item : items) places.push_back({std::invoke(centreOf, item)});
  return places;
}

class FrameLinker {
 public:
  FrameLinker(const std::vector<Tip>& tips, const std::vector<Silhouette>& cells, int frame, const LinkModel& model,
              const LinkSettings& settings)
      : tips_(tips),
        cells_(cells),
        frame_(frame),
        model_(model),
        settings_(settings),
        places_(placesOf(cells, &Silhouette::centre)),
        index_(places_, settings.frame),
        neighbours_(tips.size()),
        leads_(tips.size()) {
    findLeads();
    for (int cell = 0; cell < std::ssize(cells); ++cell) starts_.push_back(densityOfStarts(cell));
    choose(model.blind);
    constexpr int furtherLooks = 3;
    for (int look = 0; model.neighboursTell() && look < furtherLooks; ++look) {
      learnFromNeighbours();
      const std::vector<Onward> before = onwards_;
      choose(model.informed);
      if (std::ranges::equal(before, onwards_, {}, &Onward::cells, &Onward::cells)) break;
    }
  }

  const std::vector<Onward>& onwards() const { return onwards_; }

  void addTo(LinkEvidence& evidence) {
    learnFromNeighbours();
    std::vector<bool> isLinked(cells_.size());
    for (std::size_t number = 0; number < tips_.size(); ++number) {
      const Tip& tip = tips_[number];
      const auto& [cells, doubt, step] = onwards_[number];
      for (const int cell : cells)
        if (cell >= 0) isLinked[cell] = true;
      if (tip.absences > 0 || isAtTheBorder(tip.cell, expected(number))) continue;
      evidence.sizes.push_back(tip.cell.logArea);
      evidence.stretches.push_back(tip.cell.stretch);
      evidence.brightnesses.push_back(tip.cell.brightness);
      ++evidence.cells;
      if (onwards_[number].divides()) {
        evidence.cleavages.emplace_back(tip.cell, expected(number), cells_[cells[0]], cells_[cells[1]]);
      } else if (onwards_[number].goesOn()) {
        evidence.changes.emplace_back(tip.cell, cells_[cells[0]]);
        evidence.steps.at(tip.hasMoved() ? 1 : 0).push_back({leads_[number], step, tip.cell});
      } else {
        ++evidence.ends;
      }
    }
    for (std::size_t cell = 0; cell < cells_.size(); ++cell)
      evidence.starts += isLinked[cell] || mayHaveEntered(cells_[cell]) ? 0 : 1;
  }

 private:
  struct Neighbour {
    int tip = 0;
    double weight = 0;
  };

  /// A cell near a tip, and the odds of a link between them.
  struct Candidate {
    int cell = 0;
    double odds = 0;
  };

  void forEachTip(const auto& work) const {
    constexpr int tipsWorthAThread = 128;
    parallelInStretches(static_cast<int>(tips_.size()), tipsWorthAThread, [&](int first, int end) {
      for (int tip = first; tip < end; ++tip) work(tip);
    });
  }

  /// A weighted mean in which values far from the rest count little. `valueOf` gives a value and a weight.
  Point consensusAround(std::size_t tip, const auto& valueOf) const {
    Point mean;
    for (int round = 0; round < 3; ++round) {
      Point sum;
      double weights = 1e-12;
      for (const auto [other, nearness] : neighbours_[tip]) {
        const auto [value, trust] = valueOf(other);
        const Point off = (value - mean) * (1 / leads_[tip].unit);
        const double weight = nearness * trust / (round == 0 ? 1 : 0.3 + off.dot(off));
        sum = sum + value * weight;
        weights += weight;
      }
      mean = sum * (1 / weights);
    }
    return mean;
  }

  void findLeads() {
    // Where cells stream in, a newcomer's neighbours are as new as it is, and know no better.
    constexpr int stepsOfExperience = 3;
    const int mostSteps = lesser(stepsOfExperience, std::ranges::max(tips_, {}, &Tip::steps).steps);
    std::vector<Detection> guides;
    for (u32 number = 0; const Tip& tip : tips_) {
      drift_ = drift_ + tip.velocity * (1 / static_cast<double>(tips_.size()));
      if (tip.absences == 0 && tip.steps >= mostSteps) guides.push_back({tip.cell.centre, number});
      ++number;
    }
    const DetectionIndex index(guides, settings_.frame);
    forEachTip([&](int number) {
      constexpr std::size_t mostNeighbours = 6;
      const Tip& tip = tips_[number];
      for (const int guide :
           index.nearest(tip.cell.centre, mostNeighbours + 1, (tip.hasMoved() ? 6 : 12) * tip.cell.length)) {
        const Point way = (guides[guide].centre - tip.cell.centre) * (1 / settings_.motion.diameter);
        if (const auto other = static_cast<int>(guides[guide].label); other != number)
          neighbours_[number].push_back({other, 1 / (1 + way.dot(way))});
      }
      leads_[number].unit = settings_.motion.step + 0.3 * tip.velocity.length();
      const Point around = consensusAround(number, [&](int other) { return std::pair(tips_[other].velocity, 1); });
      leads_[number].steps = {tip.hasMoved() ? tip.velocity : Point(),
                              neighbours_[number].empty() ? tip.velocity : around, Point()};
    });
  }

  void learnFromNeighbours() {
    forEachTip([&](int number) {
      leads_[number].steps[2] = consensusAround(number, [&](int other) {
        const Onward& onward = onwards_[other];
        const std::array<double, 3>& weights = model_.blind.at(tips_[other].hasMoved() ? 1 : 0).weights;
        const Point foreseen = leads_[other].steps[0] * weights[0] + leads_[other].steps[1] * weights[1];
        return std::pair(onward.step - foreseen, onward.goesOn() ? 1.01 - onward.doubt : 0);
      });
    });
  }

  const Forecast& forecastOf(std::size_t tip) const { return forecasts_->at(tips_[tip].hasMoved() ? 1 : 0); }
  double unitOf(std::size_t tip) const { return leads_[tip].unit * std::sqrt(tips_[tip].elapsed); }
  Point expected(std::size_t tip) const {
    return tips_[tip].cell.centre + forecastOf(tip).stepOf(leads_[tip]) * tips_[tip].elapsed;
  }

  bool isAtTheBorder(const Silhouette& cell, Point place) const {
    const double width = (settings_.frame.isVolume() ? areaOfDisk(cell.diameter) : cell.area) / cell.length;
    const double margin = settings_.motion.step;
    const auto isNear = [&](double coordinate, int side, double alongAxis) {
      return lesser(coordinate, side - 1 - coordinate) <
             margin + 0.6 * greater(width, cell.length * std::abs(alongAxis));
    };
    return isNear(place.x, settings_.frame.width, cell.axis.x) ||
           isNear(place.y, settings_.frame.height, cell.axis.y) ||
           depthInsetOf(place, settings_.frame) < margin + 0.4 * cell.diameter;
  }
  bool mayHaveEntered(const Silhouette& cell) const {
    return isAtTheBorder(cell, cell.centre) || isAtTheBorder(cell, cell.centre - drift_);
  }

  /// How many new cells there are for each px² around this one. In a volume, only those near its own depth count.
  double densityOfStarts(int cell) const {
    const double share = greater(model_.startShare, mayHaveEntered(cells_[cell]) ? shareAtTheBorder : 0);
    const Size frame = settings_.frame;
    const double layers =
        frame.isVolume() ? greater(1.0, 2.0 * frame.depth * frame.zStep / settings_.motion.diameter) : 1;
    return share * greater(10.0, static_cast<double>(cells_.size())) /
           (layers * static_cast<double>(frame.slice().pixels()));
  }

  double oddsOfGoingOn(int number) const {
    const Tip& tip = tips_[number];
    if (tip.absences > 0) return 0.5 / tip.absences;
    const double share = greater(model_.endShare, isAtTheBorder(tip.cell, expected(number)) ? shareAtTheBorder : 0);
    return (1 - share) / share;
  }

  void addDivisions(int number, const std::vector<Candidate>& near, std::vector<Claim>& claims) const {
    const Tip& tip = tips_[number];
    const bool isYoung = tip.bornAt && frame_ - *tip.bornAt < model_.shortestCycle();
    const double prior = oddsOfGoingOn(number);
    const double slack = unitOf(number) * forecastOf(number).scale();
    const Point place = expected(number);
    for (std::size_t first = 0; first < near.size(); ++first)
      for (std::size_t second = 0; second < first; ++second) {
        const Silhouette& a = cells_[near[first].cell];
        const Silhouette& b = cells_[near[second].cell];
        if (ratioOf(a.area, b.area) > 4 || ratioOf(a.area + b.area, 1.1 * tip.cell.area) > 2.5 ||
            (a.centre - b.centre).length() > 3 * tip.cell.length)
          continue;
        const Cleavage cleavage(tip.cell, place, a, b);
        const double toEitherSide =
            prior * model_.oddsOf(cleavage, slack) / (starts_[near[first].cell] * starts_[near[second].cell]);
        const double oneStays =
            (near[first].odds / starts_[near[second].cell] + near[second].odds / starts_[near[first].cell]) *
            model_.oddsOfASister(cleavage);
        if (const double odds = (toEitherSide + oneStays) * (isYoung ? 0.05 : 1); odds > 1)
          claims.push_back({{number, memberOf(near[first].cell), memberOf(near[second].cell)}, odds});
      }
  }

  int memberOf(int cell) const { return static_cast<int>(tips_.size()) + cell; }
  int cellOf(int member) const { return member < 0 ? -1 : member - static_cast<int>(tips_.size()); }

  std::vector<Candidate> candidatesOf(int number) const {
    constexpr std::size_t mostNear = 14;
    const Tip& tip = tips_[number];
    const Point place = expected(number);
    const double reach = settings_.reach * std::sqrt(tip.elapsed);
    const std::vector<int> near = index_.nearest(place, mostNear, greater(reach, 1.5 * tip.cell.length));
    const double prior = oddsOfGoingOn(number);
    const double slack = unitOf(number) * forecastOf(number).scale();
    const bool mayBeCut = isAtTheBorder(tip.cell, tip.cell.centre) || isAtTheBorder(tip.cell, place);
    std::vector<Candidate> candidates;
    candidates.reserve(near.size());
    for (const int cell : near) {
      const Silhouette& own = cells_[cell];
      const Point miss = own.centre - place;
      const double ofItsPlace = forecastOf(number).densityAt(miss, tip.cell, unitOf(number));
      const double ofAnyNear = densityInAPlane(miss.length(), greater(slack, 0.15 * tip.cell.length));
      double odds = model_.oddsOf(ShapeChange(tip.cell, own), ofItsPlace, ofAnyNear, mayBeCut);
      if (tip.formerly)
        odds = std::midpoint(odds, model_.oddsOf(ShapeChange(*tip.formerly, own), ofAnyNear, ofAnyNear, mayBeCut));
      odds *= prior / starts_[cell];
      const bool isTooFar = !settings_.fastCells && (own.centre - tip.cell.centre).length() > reach;
      candidates.push_back({cell, isTooFar ? 0 : odds});
    }
    return candidates;
  }

  /// For each cell, the tip that suits it far better than either suits any other; or -1. Most cells have one, and no
  /// other tip need weigh them.
  std::vector<int> sureTipsAmong(const std::vector<std::vector<Candidate>>& byTip) const {
    constexpr double clearLead = 300;
    std::vector<double> totals(cells_.size(), 1);
    for (const std::vector<Candidate>& candidates : byTip)
      for (const auto [cell, odds] : candidates) totals[cell] += odds;
    std::vector<int> sureTips(cells_.size(), -1);
    for (int tip = 0; tip < std::ssize(byTip); ++tip) {
      double total = 0;
      for (const Candidate candidate : byTip[tip]) total += candidate.odds;
      for (const auto [cell, odds] : byTip[tip])
        if (odds > clearLead * (total + totals[cell] - 2 * odds)) sureTips[cell] = tip;
    }
    return sureTips;
  }

  std::vector<Claim> allClaims() const {
    constexpr double leastOdds = 0.05;
    std::vector<std::vector<Candidate>> candidates(tips_.size());
    forEachTip([&](int tip) { candidates[tip] = candidatesOf(tip); });
    const std::vector<int> sureTips = sureTipsAmong(candidates);
    std::vector<std::vector<Claim>> divisions(tips_.size());
    forEachTip([&](int tip) {
      std::erase_if(candidates[tip],
                    [&](Candidate own) { return sureTips[own.cell] >= 0 && sureTips[own.cell] != tip; });
      if (settings_.divisions) addDivisions(tip, candidates[tip], divisions[tip]);
    });
    std::vector<Claim> claims;
    for (int tip = 0; tip < std::ssize(tips_); ++tip) {
      for (const auto [cell, odds] : candidates[tip])
        if (odds > leastOdds) claims.push_back({{tip, memberOf(cell), -1}, odds});
      claims.insert(claims.end(), divisions[tip].begin(), divisions[tip].end());
    }
    return claims;
  }

  /// Divisions go by their beliefs, and the other cells by optimal assignment, which breaks ties that beliefs leave.
  void choose(const std::array<Forecast, 2>& forecasts) {
    forecasts_ = &forecasts;
    const std::vector<Claim> claims = allClaims();
    const std::vector<double> beliefs = beliefsIn(claims, memberOf(static_cast<int>(cells_.size())));

    onwards_.assign(tips_.size(), {});
    std::vector<bool> isTaken(tips_.size() + cells_.size());
    const auto isFree = [&](const Claim& claim) {
      return std::ranges::none_of(claim.members, [&](int member) { return member >= 0 && isTaken[member]; });
    };
    const auto take = [&](std::size_t index) {
      const auto [tip, first, second] = claims[index].members;
      const std::array cells{cellOf(first), cellOf(second)};
      const Silhouette& own = cells_[cells[0]];
      const Point place = second < 0 ? own.centre : Cleavage(tips_[tip].cell, {}, own, cells_[cells[1]]).centre;
      onwards_[tip] = {cells, 1 - beliefs[index], (place - tips_[tip].cell.centre) * (1 / tips_[tip].elapsed)};
      for (const int member : claims[index].members)
        if (member >= 0) isTaken[member] = true;
    };
    std::vector<std::size_t> divisions;
    for (std::size_t index = 0; index < claims.size(); ++index)
      if (claims[index].members.back() >= 0 && beliefs[index] > 0.3) divisions.push_back(index);
    std::ranges::stable_sort(divisions, std::greater(), [&](std::size_t index) { return beliefs[index]; });
    for (const std::size_t index : divisions)
      if (isFree(claims[index])) take(index);

    std::vector<std::vector<Option>> options(tips_.size());
    for (const Claim& claim : claims)
      if (claim.members.back() < 0 && claim.odds > 1 && isFree(claim))
        options[claim.members[0]].push_back({cellOf(claim.members[1]), -std::log(claim.odds)});
    const std::vector<int> chosen = assignOptimally(options, static_cast<int>(cells_.size()));
    for (std::size_t index = 0; index < claims.size(); ++index)
      if (const auto [tip, first, second] = claims[index].members; second < 0 && chosen[tip] == cellOf(first))
        take(index);
  }

  const std::vector<Tip>& tips_;
  const std::vector<Silhouette>& cells_;
  int frame_;
  const LinkModel& model_;
  const LinkSettings& settings_;
  std::vector<Detection> places_;
  DetectionIndex index_;
  std::vector<std::vector<Neighbour>> neighbours_;
  std::vector<Leads> leads_;
  /// The mean velocity.
  Point drift_;
  const std::array<Forecast, 2>* forecasts_ = nullptr;
  std::vector<double> starts_;
  std::vector<Onward> onwards_;
};

}  // namespace

std::vector<Onward> linkFrame(const std::vector<Tip>& tips, const std::vector<Silhouette>& cells, int frame,
                              const LinkModel& model, const LinkSettings& settings, LinkEvidence* evidence) {
  FrameLinker linker(tips, cells, frame, model, settings);
  if (evidence != nullptr) linker.addTo(*evidence);
  return linker.onwards();
}

}  // namespace cellreel
