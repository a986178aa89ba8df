#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

Findings readBackgrounds(const AnalysisRun& run) {
  const MovieInfo& movie = run.source.info();
  GivenBackgrounds levels;
  if (!run.arguments.is("level", "auto"))
    for (const int channel : run.arguments.is("channel", "all")
                                 ? movie.allChannels()
                                 : std::vector{channelNamed(movie, run.arguments.text("channel"))})
      levels[channel] = run.arguments.number("level");
  Findings findings;
  findings.keep(levels, 0);
  return findings;
}

}  // namespace

std::vector<StageType> backgroundStages() {
  Parameter channel = Parameter::channel("channel", "The channel whose background it is.").orWords({"all"});
  channel.fallback = "all";
  return {{.name = "background",
           .title = "Background",
           .family = "Assays",
           .help = "Gives tables the background of a channel, such as an empty well's, where the movie shows none.",
           .definition =
               "The input passes unchanged. The level holds for the whole field and movie, in place of what "
               "is measured. An empty well's is `background_chN` in its table of frames, with the same recipe.",
           .accepts = {Kind::Grey, Kind::Mask, Kind::Labels},
           .parameters = {channel, Parameter::number("level", "auto", -anyGrey, anyGrey, Unit::Grey,
                                                     "Auto measures it in each frame.")},
           .analyses = {{"Reading the background", Reading::FewFrames, {"channel", "level"}, always, readBackgrounds}},
           .role = Role::SetsBackground}};
}

}  // namespace cellreel::stages
