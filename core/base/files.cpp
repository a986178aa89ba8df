#include "core/base/files.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <random>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void failToWrite(const Path& path, const std::error_code& cause) {
  throw IoError(fmt::format("Cannot write {}: {}.", inQuotes(path), cause.message()));
}

}  // namespace

std::string inQuotes(const Path& path) {
  return "'" + path.string() + "'";
}

std::string extensionOf(const Path& path) {
  return lowerCase(path.extension().string());
}

std::string readTextFile(const Path& path, std::string_view what, std::size_t limitBytes) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) throw IoError(fmt::format("Cannot read the {} {}: {}.", what, inQuotes(path), error.message()));
  if (size > limitBytes)
    throw InputError(
        fmt::format("{} is over {}, too large to be a {}.", inQuotes(path), formatBytes(limitBytes), what));
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), static_cast<std::streamsize>(size)))
    throw IoError(
        fmt::format("Cannot read the {} {}: {}.", what, inQuotes(path), std::generic_category().message(errno)));
  return text;
}

void writeTextFile(const Path& path, std::string_view text) {
  PendingFile file(path, true);
  file.write(text);
  file.commit();
}

PendingFile::PendingFile(Path destination, bool overwrite)
    : destination_(std::move(destination)), overwrite_(overwrite) {
  refuseToReplace();
  // Hidden, so that a folder of frames ignores it; encoders choose their format by the extension.
  temporary_ = destination_.parent_path() /
               fmt::format(".cellreel-{:08x}.part{}", std::random_device()(), extensionOf(destination_));
  write({});
}

PendingFile::~PendingFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void PendingFile::refuseToReplace() const {
  std::error_code error;
  const auto status = fs::status(destination_, error);
  if (!fs::exists(status)) return;
  if (!fs::is_regular_file(status))
    throw IoError(fmt::format("Cannot write {}: it is a folder or a device.", inQuotes(destination_)));
  if (!overwrite_)
    throw IoError(fmt::format("{} exists. Choose another name, or pass --overwrite.", inQuotes(destination_)));
}

void PendingFile::write(std::string_view text) const {
  std::ofstream stream(temporary_, std::ios::binary);
  stream << text;
  stream.close();
  if (!stream) failToWrite(destination_, {errno, std::generic_category()});
}

void PendingFile::commit() {
  refuseToReplace();
  std::error_code error;
  fs::rename(temporary_, destination_, error);
  if (error) failToWrite(destination_, error);
}

}  // namespace cellreel
