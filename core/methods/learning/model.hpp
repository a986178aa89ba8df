#pragma once

#include <string>
#include <vector>

#include "core/base/files.hpp"
#include "core/compute/frame.hpp"
#include "core/methods/learning/network_input.hpp"
#include "core/methods/learning/tensor_file.hpp"

namespace cellreel {

constexpr int modelVersion = 1;

/// The weights of the network that finds cells.
struct Model {
  /// They are rounded to half precision, as a file holds them.
  Model(std::string ownName, const Frame& floats, double taughtDiameter = 0);

  /// For frames in which no cells can be measured.
  double likelyDiameter() const { return diameter > 0 ? diameter : workingDiameter; }
  /// The name and the checksum.
  std::string identity() const { return name + " " + checksum; }

  /// A built-in model's fixed name, or "taught from" and that name.
  std::string name;
  /// In host memory; see `networkLayers`.
  Frame weights;
  /// Of the cells that it was taught with, in pixels; 0 if it was not.
  double diameter = 0;
  std::string checksum;
};

/// From the bytes of a safetensors file. Throws an InputError with the cause.
Model decodeModel(std::string_view bytes);
std::string encodeModel(const Model& model);

/// The names of the built-in models. The first stands for the best that this release has, and the others never change.
const std::vector<std::string>& builtInModelNames();
/// A built-in name or a file. Throws an error that names it.
Model loadModel(const std::string& nameOrPath);

}  // namespace cellreel
