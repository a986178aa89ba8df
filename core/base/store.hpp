#pragma once

#include <mutex>
#include <optional>

#include "core/base/files.hpp"
#include "core/base/key.hpp"

namespace cellreel {

/// Results on disk, within a budget; those that were used longest ago go first. It only saves time, so it never throws:
/// an entry that cannot be written, or is not whole, is absent. Safe from any thread, and among several programs.
class Store {
 public:
  /// Entries are found only by the same `program`, since another may compute or lay them out differently.
  Store(Path folder, std::size_t budgetBytes, std::string program);

  std::optional<std::string> read(Key key) const;
  void write(Key key, std::string_view bytes);

 private:
  Path pathOf(Key key) const;
  void trim() const;

  Path folder_;
  std::size_t budgetBytes_;
  std::string program_;
  std::mutex mutex_;
  /// How much may be written before the folder is looked at again.
  std::size_t roomBytes_ = 0;
};

}  // namespace cellreel
