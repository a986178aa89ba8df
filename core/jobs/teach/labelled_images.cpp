#include "core/jobs/teach/labelled_images.hpp"

#include "core/base/text.hpp"
#include "core/formats/label_movie.hpp"
#include "core/formats/open_movie.hpp"
#include "core/formats/readers.hpp"
#include "core/jobs/teach/volume_examples.hpp"
#include "core/methods/learning/teacher.hpp"
#include "core/stages/families.hpp"

namespace cellreel {
namespace {

std::vector<Path> picturesIn(const Path& path) {
  if (!isFolder(path) || isZarr(path)) return {path};
  const std::set<std::string> endings{".tif", ".tiff", ".png", ".jpg",  ".jpeg",
                                      ".nd2", ".czi",  ".lif", ".zarr", ".zip"};
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path))
    if (endings.contains(extensionOf(entry.path())) && !entry.path().filename().string().starts_with('.'))
      files.push_back(entry.path());
  if (files.empty()) throw InputError(fmt::format("The folder {} holds no images.", inQuotes(path)));
  std::ranges::sort(files, [](const Path& a, const Path& b) { return naturalLess(a.string(), b.string()); });
  return files;
}

/// Whether the labels' name is the image's, or that and a word: "a1_masks" is of "a1", and "a10" is not.
bool isNamedAfter(const Path& labels, const Path& image) {
  const std::string own = lowerCase(labels.stem().string());
  const std::string stem = lowerCase(image.stem().string());
  return own == stem ||
         (own.starts_with(stem) && std::string_view("_-. ").find(own[stem.size()]) != std::string_view::npos);
}

bool isNamedAsLabels(const Path& file) {
  const std::string name = lowerCase(file.filename().string());
  return std::ranges::any_of(std::array{"label", "mask", "roi", "_seg"},
                             [&](const char* word) { return name.find(word) != std::string::npos; });
}

void addExamples(Worker& worker, const LabelledImages& given, const std::pair<Path, Path>& files, double& pixels,
                 std::vector<Example>& examples) {
  const auto movie = openMovie(files.first.string());
  const Source image(movie, given.selection);
  image.requireZStep();
  const auto stored = openLabelMovie(files.second, image, SingleFrame::IsRefused);
  const Source labels(stored, {{}, image.isVolume() ? std::optional(Selection::volume) : std::nullopt});
  const LabelLook look = lookOf(labels);
  if (look.is == LabelLook::Is::Grey)
    throw InputError(fmt::format("{} looks like a grey image, not like labels. Are images and labels swapped?",
                                 inQuotes(files.second)));

  for (int frame = 0; frame < image.frameCount(); ++frame) {
    if (!labels.has(frame)) continue;
    const Frame cells = stages::cellsOfFile({worker, {}, {}, {labels.read(frame)}, {}, frame}, look);
    if (given.partial && std::ranges::max(cells.values<u32>()) == 0) continue;
    const Frame nuclei =
        given.second.empty() ? Frame() : image.with({channelNamed(image.info(), given.second), {}}).read(frame);
    for (const Example& flat : flatExamplesOf(worker, {{image.read(frame), nuclei}, cells, given.partial})) {
      requireTeachable(pixels += static_cast<double>(flat.labels.size().pixels()));
      examples.push_back(flat);
    }
  }
}

}  // namespace

std::vector<std::pair<Path, Path>> pairsOf(const LabelledImages& given) {
  std::vector<Path> images = picturesIn(given.images);
  std::vector<Path> labels = picturesIn(given.labels);
  if (images.size() > 1 && resolved(given.images) == resolved(given.labels)) {
    std::erase_if(images, isNamedAsLabels);
    std::erase_if(labels, std::not_fn(isNamedAsLabels));
  }

  std::vector<std::pair<Path, Path>> pairs;
  for (const Path& own : labels) {
    std::vector<Path> namesakes;
    std::ranges::copy_if(images, std::back_inserter(namesakes),
                         [&](const Path& image) { return isNamedAfter(own, image); });
    if (!namesakes.empty())
      pairs.emplace_back(
          std::ranges::max(namesakes, {}, [](const Path& image) { return image.stem().string().size(); }), own);
  }
  if (!pairs.empty() && pairs.size() == labels.size()) return pairs;
  if (!pairs.empty() || images.size() != labels.size() || images.empty())
    throw InputError(
        fmt::format("{} has {} images and {} has {} files of labels, of which {} are named after an image. Name each "
                    "as its image, with a word such as _masks after it.",
                    inQuotes(given.images), images.size(), inQuotes(given.labels), labels.size(), pairs.size()));
  for (std::size_t index = 0; index < images.size(); ++index) pairs.emplace_back(images[index], labels[index]);
  return pairs;
}

std::vector<Example> examplesIn(Worker& worker, const LabelledImages& given) {
  std::vector<Example> examples;
  double pixels = 0;
  for (const auto& files : pairsOf(given)) addExamples(worker, given, files, pixels, examples);
  return examples;
}

}  // namespace cellreel
