#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/results/report/condition_tables.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {
namespace {

/// A replicate is paired with the control's of the same name, if each group has only one of that name.
std::vector<double> differencesOfPairs(const Design::Group& group, const Design::Group& control,
                                       const std::vector<double>& means) {
  std::vector<double> differences;
  const std::vector<double> ofControl = control.valuesOf(means);
  for (std::size_t index = 0; const double value : group.valuesOf(means)) {
    const std::string& name = group.replicates[index++].series;
    const auto hasOne = [&](const Design::Group& among) {
      return std::ranges::count(among.replicates, name, &Replicate::series) == 1;
    };
    if (!name.empty() && hasOne(group) && hasOne(control))
      differences.push_back(
          value -
          ofControl[std::ranges::find(control.replicates, name, &Replicate::series) - control.replicates.begin()]);
  }
  return differences;
}

/// One group beside its control.
struct GroupComparison {
  GroupComparison(const Design& design, const Design::Group& group, const std::vector<double>& means, bool paired)
      : control(design.isControl(group) ? nullptr : design.controlOf(group)),
        own(group.valuesOf(means)),
        ofControl(control != nullptr ? control->valuesOf(means) : std::vector<double>()),
        pairs(paired && control != nullptr ? std::optional(Estimate(differencesOfPairs(group, *control, means)))
                                           : std::nullopt),
        difference(pairs ? Difference(*pairs) : Difference(own, ofControl)),
        z(group.isPositive && control != nullptr ? zPrime(ofControl, own) : NAN) {}

  std::string objectionToTest() const {
    if (own.n < 2) return "too few replicates for an interval or a test";
    if (control == nullptr) return "";
    if (ofControl.n < 2) return "too few replicates of the control for a test";
    if (pairs && pairs->n < 2) return "no paired test, since too few replicates share a name with the control's";
    if (pairs && pairs->n < own.n) return fmt::format("{} pairs", pairs->n);
    return std::isnan(difference.p) ? "no test, since the replicates do not vary" : "";
  }

  const Design::Group* control;
  Estimate own;
  Estimate ofControl;
  std::optional<Estimate> pairs;
  Difference difference;
  double z;
};

Words statisticsRow(const Design& design, const Design::Group& group, const Measure& measure,
                    const GroupComparison& compared, double correctedP) {
  const Difference& difference = compared.difference;
  Words notes{compared.objectionToTest()};
  // Wells that do not grow have no doubling time, so the mean of the others may mislead.
  if (const auto lacking = std::ssize(group.replicates) - compared.own.n; lacking > 0)
    notes = {fmt::format("{} without a value", lacking), compared.own.n > 0 ? notes.front() : ""};
  std::erase(notes, "");
  return groupFields(design, group) + Words{measure.column.name, measure.title(), measure.when} +
         estimateFields(compared.own) +
         numberFields({difference.value, difference.low, difference.high, difference.t, difference.degrees,
                       difference.p, correctedP}) +
         Words{joined(notes, "; "), numberText(compared.z), measure.column.unit.text(),
               compared.control != nullptr ? compared.control->title() : ""};
}

}  // namespace

Chances addStatistics(const Study& study, const Measure& measure, Report& report) {
  const Design& design = study.design;
  const Measure shown = study.shown(measure);
  const std::vector<double> means = measure.means();
  std::vector<GroupComparison> comparisons;
  std::vector<double> plain;
  for (const Design::Group& group : design.groups) {
    const GroupComparison& compared = comparisons.emplace_back(design, group, means, study.choices.paired);
    plain.push_back(compared.difference.p);
    report.computed.intervals |= compared.own.n > 1;
    report.computed.zPrimes |= std::isfinite(compared.z);
    if (!group.isPositive || compared.control == nullptr) continue;
    const std::string subject = shown.title() + group.levelText;
    report.findings.push_back(
        std::isfinite(compared.z)
            ? fmt::format("Z′ of {}: {:.2f}.", subject, compared.z)
            : fmt::format("No Z′ of {}: it needs {} values of each control, and means that differ.", subject,
                          fewestForZPrime));
  }
  const auto tests = std::ranges::count_if(plain, [](double p) { return std::isfinite(p); });
  report.computed.tests |= tests > 0;
  report.computed.corrections |= tests > 1;

  Chances chances;
  const std::vector<double> corrected = holmCorrected(plain);
  for (std::size_t index = 0; index < design.groups.size(); ++index) {
    const Design::Group& group = design.groups[index];
    const GroupComparison asShown(design, group, shown.means(), study.choices.paired);
    report.statistics.rows.push_back(statisticsRow(design, group, measure, comparisons[index], corrected[index]));
    report.shownStatistics.rows.push_back(statisticsRow(design, group, shown, asShown, corrected[index]));
    chances[&group] = corrected[index];
  }
  return chances;
}

}  // namespace cellreel
