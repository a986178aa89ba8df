#pragma once

#include <string>
#include <vector>

#include "core/base/files.hpp"
#include "core/compute/frame.hpp"
#include "core/methods/learning/network_input.hpp"
#include "core/methods/learning/tensor_file.hpp"

namespace cellreel {

constexpr int modelVersion = 1;
/// In letters.
constexpr std::size_t longestModelName = 80;
/// A picture has one size and is not packed, so a file cannot make it costly to read.
constexpr Size modelPictureSize{144, 96};
/// The value of a picture's outlines. Those below it are grey.
constexpr u8 modelPictureOutline = 255;

/// The weights of the network that finds cells.
struct Model {
  /// They are rounded to half precision, as a file holds them.
  Model(std::string ownName, const Frame& floats, double taughtDiameter = 0);

  /// For frames in which no cells can be measured.
  double likelyDiameter() const { return diameter > 0 ? diameter : workingDiameter; }
  /// The name and the checksum.
  std::string identity() const { return name + " " + checksum; }

  /// A built-in model's fixed name, or the one that a taught model was given.
  std::string name;
  /// In host memory; see `networkLayers`.
  Frame weights;
  /// Of the cells that it was taught with, in pixels; 0 if it was not.
  double diameter = 0;
  /// It was trained on volumes, and is shown the sections beside each one too.
  bool seesDepth = false;
  /// Of the weights alone.
  std::string checksum;
  /// Some of the cells that it was taught with, in 8 bits and host memory; or nothing.
  Frame picture;
};

/// What a model's file says of it, without the weights.
struct ModelCard {
  std::string name;
  Frame picture;
};

/// One line of valid text, cut to `mostLetters`.
std::string plainModelName(std::string_view text, std::size_t mostLetters = longestModelName);

/// From the bytes of a safetensors file. Throws an InputError with the cause.
Model decodeModel(std::string_view bytes);
/// The same from a file's header alone. A damaged picture is left out.
ModelCard decodeModelCard(std::string_view bytes);
std::string encodeModel(const Model& model);

/// The names of the built-in models. The first stands for the best that this release has for flat frames or for
/// volumes, and the others never change.
const std::vector<std::string>& builtInModelNames();
/// A built-in name or a file. Throws an error that names it.
Model loadModel(const std::string& nameOrPath, bool forVolumes = false);

}  // namespace cellreel
