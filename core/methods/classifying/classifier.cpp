#include "core/methods/classifying/classifier.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/base/key.hpp"
#include "core/base/text.hpp"
#include "core/methods/classifying/optimum_paths.hpp"
#include "core/methods/classifying/pixel_classes.hpp"
#include "core/methods/learning/tensor_file.hpp"

namespace cellreel {
namespace {

TensorWriter arraysOf(const Classifier& classifier) {
  TensorWriter file(classifier.stage, classifierVersion);
  file.setFact("features", joined(classifier.features, "\n"));
  file.setFact("classes", joined(classifier.classNames, "\n"));
  if (const auto& own = classifier.exposure)
    file.setFact("exposure", fmt::format("{} {} {}", own->background, own->noise, own->span));
  const int count = classifier.exampleCount();
  file.add("values", "F32", {count, static_cast<int>(classifier.features.size())}, classifier.values);
  file.add("classes", "I32", {count}, classifier.classes);
  file.add("places", "I32", {count, 4}, classifier.places);
  file.add("forest", "I32", {static_cast<int>(classifier.forest.size()), 3}, classifier.forest);
  file.add("units", "F32", {static_cast<int>(classifier.units.size())}, classifier.units);
  file.add("spreads", "F32", {static_cast<int>(classifier.spreads.size())}, classifier.spreads);
  return file;
}

/// Every walk down a tree must end at a class.
bool isSoundForest(const Classifier& classifier) {
  const std::vector<op::TreeNode>& forest = classifier.forest;
  for (int index = 0; const op::TreeNode& node : forest) {
    const bool leads = node.next < 0 ? ~node.next < std::ssize(classifier.classNames)
                                     : node.next > index && node.next < std::ssize(forest) - 1;
    if (!leads || node.feature < 0 || node.feature >= std::ssize(classifier.features)) return false;
    ++index;
  }
  return forest.size() >= op::treeCount && classifier.features == pixelFeatureNames();
}

bool isSoundClassifier(const Classifier& classifier) {
  const auto known = [&](int each) { return each >= 0 && each < std::ssize(classifier.classNames); };
  if (classifier.classes.empty() || classifier.classNames.size() > op::mostClasses ||
      !std::ranges::all_of(classifier.classes, known))
    return false;
  if (classifier.stage == pixelClassifierType) return isSoundForest(classifier);
  return classifier.exampleCount() <= mostCellExamples && classifier.units.size() == classifier.features.size() &&
         classifier.spreads.size() == classifier.features.size();
}

}  // namespace

std::string columnWordOf(const std::string& className) {
  std::string word = lowerCase(className);
  std::ranges::replace_if(word, [](unsigned char sign) { return sign < 128 && std::isalnum(sign) == 0; }, ' ');
  return joined(split(word, " "), "_");
}

std::optional<int> Classifier::findClass(const std::string& nameOrNumber) const {
  const auto named = std::ranges::find(classNames, columnWordOf(nameOrNumber), columnWordOf);
  if (named != classNames.end()) return static_cast<int>(named - classNames.begin());
  const int number = parseInteger(nameOrNumber).value_or(0);
  return number >= 1 && number <= std::ssize(classNames) ? std::optional(number - 1) : std::nullopt;
}

int Classifier::classNamed(const std::string& name) {
  constexpr std::size_t longestName = 60;
  if (columnWordOf(name).empty() || name.size() > longestName)
    throw InputError(
        fmt::format("A class needs a name with a letter or a digit, of at most {} characters.", longestName));
  if (const auto known = findClass(name)) return *known;
  if (classNames.size() == op::mostClasses)
    throw InputError(fmt::format("A model holds at most {} classes.", op::mostClasses));
  classNames.push_back(joined(split(validUtf8(name), " \t\r\n"), " "));
  return static_cast<int>(classNames.size()) - 1;
}

void Classifier::rename(int ofClass, const std::string& name) {
  Classifier others;
  others.classNames = classNames;
  others.classNames.erase(others.classNames.begin() + ofClass);
  if (others.findClass(name)) throw InputError(fmt::format("Another class is called '{}'.", name));
  const int added = others.classNamed(name);
  classNames.at(ofClass) = others.classNames[added];
}

void Classifier::add(std::span<const float> own, int ofClass, Place place) {
  values.insert(values.end(), own.begin(), own.end());
  classes.push_back(ofClass);
  places.push_back(place);
}

void Classifier::dropWhere(const std::function<bool(int example)>& drops) {
  Classifier rest{stage, features};
  for (int example = 0; example < exampleCount(); ++example)
    if (!drops(example)) rest.add(valuesOf(example), classes[example], places[example]);
  std::tie(values, classes, places) = std::tie(rest.values, rest.classes, rest.places);
}

std::string Classifier::checksum() const {
  return fmt::format("{:016x}", Key::of(arraysOf(*this).bytes()).low);
}

Classifier decodeClassifier(std::string_view bytes, std::string_view stage) {
  const TensorReader file(bytes);
  file.requireModelOf(stage, classifierVersion);
  Classifier classifier{std::string(stage), split(file.fact("features"), "\n"), split(file.fact("classes"), "\n")};
  const int count = file.rowsOf("classes");
  classifier.values = file.read<float>("values", "F32", {count, static_cast<int>(classifier.features.size())});
  classifier.classes = file.read<int>("classes", "I32", {count});
  classifier.places = file.read<Classifier::Place>("places", "I32", {count, 4});
  classifier.forest = file.read<op::TreeNode>("forest", "I32", {file.rowsOf("forest"), 3});
  classifier.units = file.read<float>("units", "F32", {file.rowsOf("units")});
  classifier.spreads = file.read<float>("spreads", "F32", {file.rowsOf("spreads")});
  if (const auto parts = split(file.fact("exposure"), " "); parts.size() == 3)
    classifier.exposure = {parseNumber(parts[0]).value_or(0), parseNumber(parts[1]).value_or(0),
                           parseNumber(parts[2]).value_or(0)};
  if (!isSoundClassifier(classifier) || file.fact("checksum") != classifier.checksum())
    throw InputError("It is damaged: its arrays do not match each other or their checksum.");
  return classifier;
}

Classifier loadClassifier(const Path& path, std::string_view stage) {
  const std::string bytes = readTextFile(path, "model", maxModelBytes);
  try {
    return decodeClassifier(bytes, stage);
  } catch (const InputError& error) {
    throw InputError(fmt::format("Cannot use the model {}. {}", inQuotes(path), error.what()));
  }
}

std::string encodeClassifier(const Classifier& classifier) {
  TensorWriter file = arraysOf(classifier);
  file.setFact("checksum", classifier.checksum());
  return file.bytes();
}

}  // namespace cellreel
