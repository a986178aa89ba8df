#include "core/base/store.hpp"

#include <algorithm>
#include <fstream>

#include "core/base/error.hpp"

namespace cellreel {
namespace {

constexpr std::string_view entryEnding = ".entry";
/// The part of the budget that each trimming frees, and so the most that one entry may take.
constexpr std::size_t partsOfTheBudget = 8;

std::string digestOf(Key key) {
  return fmt::format("{:016x}{:016x}", key.high, key.low);
}

/// Even the smallest file takes a block.
std::size_t onDisk(std::size_t bytes) {
  return bytes + 4096;
}

}  // namespace

Store::Store(Path folder, std::size_t budgetBytes, std::string program)
    : folder_(std::move(folder)), budgetBytes_(budgetBytes), program_(std::move(program)) {}

Path Store::pathOf(Key key) const {
  return folder_ / (digestOf(keyOf(program_, key)) + std::string(entryEnding));
}

std::optional<std::string> Store::read(Key key) const {
  const Path path = pathOf(key);
  std::error_code absent;
  std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), absent);
  if (absent) return {};
  try {
    std::string bytes = readTextFile(path, "cache's entry", budgetBytes_);
    const std::string checksum = bytes.substr(0, digestOf(key).size());
    bytes.erase(0, checksum.size());
    if (checksum == digestOf(Key::of(bytes))) return bytes;
    return {};
  } catch (const Error&) {
    return {};
  }
}

void Store::write(Key key, std::string_view bytes) {
  const std::size_t size = onDisk(bytes.size());
  if (size > budgetBytes_ / partsOfTheBudget) return;
  {
    const std::scoped_lock lock(mutex_);
    if (size > roomBytes_) {
      trim();
      roomBytes_ = budgetBytes_ / partsOfTheBudget;
    }
    roomBytes_ -= size;
  }
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  std::ofstream(pathOf(key), std::ios::binary) << digestOf(Key::of(bytes)) << bytes;
}

void Store::trim() const {
  std::vector<std::pair<std::filesystem::file_time_type, Path>> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder_, error), end; entry != end; entry.increment(error))
    if (entry->path().extension() == entryEnding) entries.emplace_back(entry->last_write_time(error), entry->path());
  std::ranges::sort(entries, std::greater());

  std::size_t kept = budgetBytes_ / partsOfTheBudget;
  for (const auto& [used, path] : entries) {
    const std::size_t size = std::filesystem::file_size(path, error);
    if (!error) kept += onDisk(size);
    if (kept > budgetBytes_) std::filesystem::remove(path, error);
  }
}

}  // namespace cellreel
