#pragma once

#include <optional>

#include "core/base/files.hpp"
#include "core/base/point.hpp"
#include "core/compute/ops/forest_ops.hpp"
#include "core/methods/classifying/exposure.hpp"

namespace cellreel {

constexpr int classifierVersion = 1;
constexpr std::string_view pixelClassifierType = "classify_pixels";
constexpr std::string_view cellClassifierType = "classify_cells";
constexpr const char* classColumn = "class";
constexpr const char* certaintyColumn = "class_certainty";

/// The model of either stage that classifies. It holds its examples, so that teaching can go on in any movie.
struct Classifier {
  /// Where an example was taken, in the movie's pixels.
  struct Place {
    /// Stands for the movie and its position.
    int movie = 0;
    int frame = 0;
    int x = 0;
    /// In a volume, the rows of all slices are counted through.
    int y = 0;

    Point inMovie(Size movie) const { return {1.0 * x, 1.0 * (y % movie.height), 1.0 * movie.sliceOfRow(y)}; }
  };

  /// The type of the stage.
  std::string stage;
  std::vector<std::string> features{};
  std::vector<std::string> classNames{};

  /// These three follow the examples, the first with all features of each in turn. Classes count from 0.
  std::vector<float> values{};
  std::vector<int> classes{};
  std::vector<Place> places{};

  /// For pixels.
  std::vector<op::TreeNode> forest{};
  /// That of the movie of its first examples. Models of version 0.2.0 do not know it.
  std::optional<Exposure> exposure{};
  /// For cells: each feature's usual size, and the spread that it has when it is counted in these.
  std::vector<float> units{};
  std::vector<float> spreads{};

  int exampleCount() const { return static_cast<int>(classes.size()); }
  std::span<const float> valuesOf(int example) const {
    return std::span(values).subspan(example * features.size(), features.size());
  }
  /// By its name, in any letter case, or else by its number from 1.
  std::optional<int> findClass(const std::string& nameOrNumber) const;
  /// The class of that name, which is added if it is new. Throws an InputError for a name that no column could have.
  int classNamed(const std::string& name);
  /// Throws likewise, and if another class has that name.
  void rename(int ofClass, const std::string& name);
  void add(std::span<const float> own, int ofClass, Place place);
  void dropWhere(const std::function<bool(int example)>& drops);
  std::string checksum() const;
};

/// A class's name as a part of a column's.
std::string columnWordOf(const std::string& className);

/// These throw an InputError with the cause.
Classifier decodeClassifier(std::string_view bytes, std::string_view stage);
Classifier loadClassifier(const Path& path, std::string_view stage);
std::string encodeClassifier(const Classifier& classifier);

}  // namespace cellreel
