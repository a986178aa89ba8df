#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

constexpr const char* ratioColumn = "ratio";

int channelIn(const Arguments& given, const char* parameter, const MovieInfo& movie) {
  const int channel = given.is(parameter, "last") ? movie.channels - 1 : channelNamed(movie, given.text(parameter));
  if (channel == Selection::luminance) throw InputError("A ratio needs two channels, and luminance is none.");
  return channel;
}

Findings nameRatio(const AnalysisRun& run) {
  const MovieInfo& movie = run.source.info();
  const int over = channelIn(run.arguments, "over", movie);
  const int under = channelIn(run.arguments, "under", movie);
  Findings findings;
  if (over == under) findings.notices.emplace_back("Both of its channels are the same, so the ratio says nothing.");
  findings.keep(Column(ratioColumn, movie.channelNames.at(over) + " / " + movie.channelNames.at(under)), 0);
  return findings;
}

ColumnLists ratioColumns(const AssaySetting& setting) {
  const auto named = setting.findings.get<Column>();
  const Column ratio = named ? named->asUsual() : ratioColumn;
  return {.cells = {ratio.asTrace()}, .frame = {ratio}};
}

void fillRatios(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  const auto lightIn = [&](const char* parameter) {
    return columns.ofCells(ofChannel("corrected_mean", channelIn(run.arguments, parameter, run.source.info())));
  };
  const std::vector<double> over = lightIn("over");
  const std::vector<double> under = lightIn("under");
  const double bleeding = run.arguments.number("bleed_through");
  columns.fill(ratioColumn,
               [&](int rank) { return under[rank - 1] > 0 ? over[rank - 1] / under[rank - 1] - bleeding : NAN; });
  columns.frame[ratioColumn] = columns.meanOf(ratioColumn);
}

}  // namespace

std::vector<StageType> ratioStages() {
  Parameter over =
      Parameter::channel("over", "The acceptor of FRET, or Fura-2 at 340 nm.").called("numerator").orWords({"last"});
  over.fallback = "last";
  return {
      {.name = "ratio",
       .title = "Ratio",
       .family = "Assays",
       .help = "Adds each cell's ratio of two channels, as for FRET or Fura-2.",
       .definition = "The labels pass unchanged. `ratio` is (`over` - `bleed_through` × `under`) / `under`, from the "
                     "cell's means above the background. It is blank where `under` is not above 0.",
       .accepts = {Kind::Labels},
       .output = PixelType::U32,
       .parameters =
           {over,
            Parameter::channel("under", "The donor, or Fura-2 at 380 nm.").called("denominator").orWords({"last"}),
            Parameter::number("bleed_through", 0.0, 0, 3, Unit::None, "The ratio of cells that have only the donor.")
                .called("bleed-through")},
       .analyses = {{"Naming the ratio", Reading::FewFrames, {"over", "under"}, always, nameRatio}},
       .assays = {{.columns = ratioColumns, .measure = fillRatios, .usesAllChannels = true}},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
