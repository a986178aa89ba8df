#pragma once

#include <regex>

#include "core/formats/sequence/frame_name.hpp"

namespace cellreel {

/// How files are named, as in "{well}_s{field}[_w{c}]_t{t}". Square brackets hold what may be absent, and letter case
/// does not count. `docs/reference/formats.md` lists the words.
class NamePattern {
 public:
  /// Throws an InputError that names the fault.
  explicit NamePattern(std::string_view pattern);

  /// `name` is a path from the movie's folder, without its ending. Nothing if it does not fit.
  std::optional<FrameName> read(const std::string& name) const;

 private:
  struct Slot {
    std::string word;
    /// The letters before it, which keep "s2" and "f2" apart in a position's name.
    std::string prefix;
  };

  std::regex expression_;
  std::vector<Slot> slots_;
};

struct InstrumentLayout {
  std::string instrument;
  NamePattern pattern;
};

/// In the order in which they are tried.
const std::vector<InstrumentLayout>& instrumentLayouts();

}  // namespace cellreel
