#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/label_movie.hpp"
#include "core/formats/sequence/listing.hpp"
#include "core/jobs/batch/channel_order.hpp"
#include "core/jobs/batch/experiment.hpp"

namespace cellreel {
namespace {

std::string folderNameOf(const std::string& place) {
  constexpr std::size_t longestStem = 200;  // file names have 255 bytes
  std::string stem = validUtf8(Path(place).stem().string());
  std::ranges::replace_if(stem, [](char c) { return std::string_view(":#%").find(c) != std::string_view::npos; }, '-');
  return fmt::format("{}-{}", stem.size() <= longestStem ? stem : "movie", checksumOf(place));
}

/// One entry of an experiment's list.
struct ListedMovie {
  /// It stands for all of its positions.
  BatchPosition whole;
  /// Where its corrections come from.
  std::optional<Project> project{};
  bool isProject = false;
  /// Nothing if it does not open.
  std::optional<MovieInfo> info{};
};

void openListed(ListedMovie& listed, const Experiment& experiment) {
  BatchPosition& whole = listed.whole;
  listed.isProject = extensionOf(whole.listed) == projectExtension;
  if (listed.isProject) {
    listed.project = loadProject(whole.listed);
    whole.movie = overridden(*listed.project, experiment.options).movie;
    whole.recipe.selection = listed.project->recipe.selection.orElse(whole.recipe.selection);
    // With work in several positions, it is a project on the whole movie.
    if (!experiment.options.position)
      whole.movie.options.position =
          listed.project->otherPositions.empty()
              ? std::optional(openMovie(whole.movie.location, whole.movie.options)->info().position)
              : std::nullopt;
  } else if (const auto own =
                 std::ranges::find(experiment.projects, resolvedLocation(whole.listed),
                                   [](const Project& project) { return resolvedLocation(project.movie.location); });
             own != experiment.projects.end()) {
    listed.project = *own;
    whole.movie.options = overridden({own->movie, {}, {}}, experiment.options).movie.options;
    whole.movie.options.position = experiment.options.position;
  }
  whole.recipe.selection = experiment.selection.orElse(whole.recipe.selection);
  if (!experiment.selection.channel) whole.movie.options = optionsFor(whole.recipe, whole.movie.options);
  MovieOptions first = whole.movie.options;
  first.position = first.position.value_or(0);
  listed.info = openMovie(whole.movie.location, first)->info();
}

/// As `*.tif` lists them: masks that the recipe reads for another movie, or that are named after one.
bool isCompanion(const ListedMovie& listed, const std::set<Path>& read, const std::set<std::string>& stems) {
  const std::string& path = listed.whole.listed;
  if (listed.isProject || isDemoName(path)) return false;
  if (read.contains(resolved(path))) return true;
  if (listed.whole.movie.options.asLabels || !isNamedAsAResult(path)) return false;
  const std::string stem = withoutEnding(path);
  for (std::size_t end = stem.find_first_of("_-. "); end != std::string::npos;
       end = stem.find_first_of("_-. ", end + 1))
    if (stems.contains(stem.substr(0, end)) && isNamedAsAResult(stem.substr(end) + ".tif")) return true;
  return false;
}

void dropCompanions(std::vector<ListedMovie>& movies, Words& notices) {
  std::set<Path> read;
  std::set<std::string> stems;
  for (const ListedMovie& listed : movies) {
    if (!listed.info) continue;
    stems.insert(withoutEnding(listed.whole.listed));
    for (const Path& file : filesReadBy(listed.whole.recipe, *listed.info))
      if (resolved(file) != resolved(listed.whole.listed)) read.insert(resolved(file));
  }
  Words dropped;
  std::erase_if(movies, [&](const ListedMovie& listed) {
    const bool drops = isCompanion(listed, read, stems);
    if (drops) dropped.push_back(listed.whole.listed);
    return drops;
  });
  if (!dropped.empty())
    notices.push_back(fmt::format("These are masks or other results of listed movies, and no movies themselves: {}.",
                                  someOf(dropped)));
}

/// The recipe's numbers of channels mean those of the movie that it was made on, where that is known.
Words channelsToFollow(const Experiment& experiment, const std::vector<ListedMovie>& movies) {
  if (experiment.ruler) return openMovie(experiment.ruler->location, experiment.ruler->options)->info().channelNames;
  std::vector<Words> names;
  for (const ListedMovie& listed : movies) {
    if (listed.info && listed.project && !listed.isProject &&
        listed.project->movie == experiment.projects.front().movie)
      return listed.info->channelNames;
    if (listed.info && listed.info->channels > 1) names.push_back(listed.info->channelNames);
  }
  return usualChannelsOf(names);
}

void orderChannels(const Experiment& experiment, std::vector<ListedMovie>& movies, Words& notices) {
  const Words usual = channelsToFollow(experiment, movies);
  std::map<std::string, Words> byNotice;
  for (ListedMovie& listed : movies) {
    if (!listed.info || listed.info->channels == 1) continue;
    const Words& own = listed.info->channelNames;
    const ChannelOrder order(own, usual);
    if (!order.notice.empty()) byNotice[order.notice].push_back(listed.whole.listed);
    if (order.names.empty()) continue;
    listed.whole.movie.options.channelOrder = order.names;
    // A project chose its channel by its movie's own numbers.
    const std::optional<int> chosen =
        listed.isProject && !experiment.selection.channel ? listed.project->recipe.selection.channel : std::nullopt;
    if (chosen >= 0 && chosen < std::ssize(own))
      listed.whole.recipe.selection.channel =
          std::ranges::find(order.names, lowerCase(own[*chosen]), lowerCase) - order.names.begin();
  }
  for (const auto& [notice, names] : byNotice) notices.push_back(someOf(names) + ": " + notice);
}

/// One file of labels for several positions is right only for a pattern that all of them share.
void checkLabelsOfPositions(ListedMovie& listed, Words& notices) {
  if (listed.info->positions == 1 || listed.whole.movie.options.position) return;
  for (const Stage& stage : listed.whole.recipe.stages)
    for (const Path& file :
         stage.type->role == Role::ImportsNumbers ? filesReadBy(stage, *listed.info) : std::vector<Path>()) {
      const std::string pattern = stage.arguments.text("path");
      if (pattern.find("{position}") != std::string::npos || positionsOfLabels(file) > 1) continue;
      const std::string fact =
          fmt::format("The labels {} have one position, and the movie has {}.", inQuotes(file), listed.info->positions);
      if (pattern.find("{movie}") != std::string::npos)
        throw InputError(fact + " Give each position a file, with {position} in the name, or choose one position.");
      notices.push_back(fact + " They are used for all.");
    }
}

/// A position is known by its first file, so that a folder and its files, or a project and its movie, are the same.
std::vector<std::pair<std::string, BatchPosition>> positionsOfListed(const ListedMovie& listed) {
  const MovieInfo& info = *listed.info;
  BatchPosition whole = listed.whole;
  if (info.filesOfAllPositions) whole.sharedStamp = stampOfFiles(info);
  const auto pixelSize = info.calibration.pixelSizeUm;
  whole.optics =
      pixelSize ? fmt::format("{:.3g} µm", *pixelSize) : fmt::format("{} × {}", info.size.width, info.size.height);
  const std::string recording = info.allFiles().empty() ? info.location : resolved(info.allFiles().front()).string();
  std::vector<std::pair<std::string, BatchPosition>> positions;
  for (int number = -1; const Position& place : positionsOf(info)) {
    if (++number; whole.movie.options.position.value_or(number) != number) continue;
    const bool isAFile = place.file != info.location;
    const std::string key =
        isAFile ? fmt::format("{} 1 0", resolved(place.file).string())
                : fmt::format("{} {} {}", recording, greater<std::size_t>(1, info.allFiles().size()), number);
    BatchPosition& position = positions.emplace_back(key, whole).second;
    position.movie.options.position = number;
    position.place = place;
    if (!isDemoName(info.location)) position.place.file = plainFullPath(place.file);
    if (listed.project) position.recipe.markup = listed.project->markupAt(number);
    position.turn += number;
    if (info.positions == 1) {
      position.place.name.clear();
      continue;
    }
    position.name += fmt::format("-p{}", number);
    position.title += ", " + (place.name.empty() ? fmt::format("position {}", number) : place.name);
  }
  return positions;
}

std::vector<ListedMovie> openAllListed(const Experiment& experiment, Words& repeated, const std::stop_token& stop) {
  std::vector<ListedMovie> movies;
  std::set<std::string> seen;
  for (const std::string& name : experiment.movies) {
    throwIfStopped(stop);
    const std::string place = resolvedLocation(name);
    if (!seen.insert(place).second) {
      repeated.push_back(name);
      continue;
    }
    BatchPosition whole{.listed = name,
                        .movie = {name, experiment.options},
                        .place = {.name = {}, .file = name},
                        .recipe = experiment.recipe,
                        .name = folderNameOf(place),
                        .turn = static_cast<int>(movies.size()),
                        .title = name};
    whole.recipe.markup = {};
    ListedMovie& listed = movies.emplace_back(ListedMovie{std::move(whole)});
    try {
      openListed(listed, experiment);
    } catch (const std::exception& error) {
      listed.whole.failure = error.what();
    }
  }
  return movies;
}

}  // namespace

PositionList positionsToRun(const Experiment& experiment, const std::stop_token& stop) {
  PositionList list;
  Words repeated;
  std::vector<ListedMovie> movies = openAllListed(experiment, repeated, stop);
  dropCompanions(movies, list.notices);
  orderChannels(experiment, movies, list.notices);

  std::set<std::string> taken;
  for (const ListedMovie& listed : movies)
    if (listed.info && listed.isProject)
      for (const auto& [key, position] : positionsOfListed(listed)) taken.insert(key);
  for (ListedMovie& listed : movies) {
    if (!listed.info) {
      list.positions.push_back(listed.whole);
      continue;
    }
    try {
      checkLabelsOfPositions(listed, list.notices);
    } catch (const Error& error) {
      listed.whole.failure = error.what();
    }
    for (const auto& [key, position] : positionsOfListed(listed)) {
      if (listed.isProject || taken.insert(key).second)
        list.positions.push_back(position);
      else if (repeated.empty() || repeated.back() != position.listed)
        repeated.push_back(position.listed);
    }
  }
  if (!repeated.empty())
    list.notices.push_back(
        fmt::format("These repeat what is listed already, which counts once: {}.", someOf(repeated)));
  return list;
}

}  // namespace cellreel
