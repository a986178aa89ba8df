#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/files.hpp"
#include "core/formats/position.hpp"

namespace cellreel {

/// What a file's name says about its place in a recording. Keys are empty where it says nothing, and sort naturally.
struct FrameName {
  Path path;
  /// The name's words without its numbers, wells and channels. The files of one series share it.
  std::string pattern{};
  std::string position{};
  std::string channel{};
  std::string channelName{};
  std::string slice{};
  std::string time{};
  /// The numbers that no word explains.
  std::vector<std::string> others{};
  /// When it was recorded, from any origin, if the name says so.
  std::optional<double> timeS{};
  /// `time` is that, and no count of frames.
  bool timeIsAClock = false;
  /// What an instrument's layout or index says about its position. Without a name, that is `position`.
  Position place{};
  /// Yokogawa may take one channel in several actions, and its CQ1 only numbers the wells.
  std::string action{};
  std::optional<int> wellNumber{};
};
using FrameNames = std::vector<FrameName>;

/// Reads all names together, since "C03" is a well only among other wells. Paths are below `folder`.
FrameNames readFrameNames(const Path& folder, const std::vector<Path>& files);
/// For "gfp", "phase" and the like.
bool namesAChannel(const std::string& word);
void addToKey(std::string& key, const std::string& part);
std::string withoutLeadingZeros(const std::string& digits);
/// True for "Pos3", "TimePoint_12" and the like.
bool namesAnAxis(const Path& subfolder);

}  // namespace cellreel
