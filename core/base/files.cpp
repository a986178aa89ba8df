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

constexpr std::string_view pendingPrefix = ".cellreel-";

fs::file_status statusOf(const Path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

Path hiddenBeside(const Path& path) {
  // Hidden, so that a folder of frames ignores it; encoders choose their format by the extension.
  return path.parent_path() / fmt::format("{}{:08x}.part{}", pendingPrefix, std::random_device()(), extensionOf(path));
}

void writeBytes(const Path& path, const Path& shownPath, std::string_view bytes, bool durably) {
  std::FILE* file = openToWrite(path, false);
  bool written = file != nullptr && (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1) &&
                 std::fflush(file) == 0 && (!durably || bytes.empty() || flushToDisk(file));
  const int cause = written ? 0 : errno;
  written = file != nullptr && std::fclose(file) == 0 && written;
  if (!written) failToWrite(shownPath, std::generic_category().message(cause != 0 ? cause : errno));
}

}  // namespace

void failToWrite(const Path& path, std::string_view cause) {
  throw IoError(fmt::format("Cannot write {}: {}.", inQuotes(path), cause));
}

void failAsExisting(const Path& path) {
  throw IoError(fmt::format("{} exists. Choose another name, or pass --overwrite.", inQuotes(path)));
}

void requireWritten(const std::ios& stream, const Path& path) {
  if (!stream) failToWrite(path, std::generic_category().message(errno));
}

Path plainFullPath(const Path& path) {
  return normalPath(fullPath(path));
}

Path pathFrom(const Path& folder, const Path& path) {
  return plainFullPath(isFullPath(path) ? path : folder / path);
}

bool isThere(const Path& path) {
  return fs::exists(statusOf(path));
}

bool isFile(const Path& path) {
  return fs::is_regular_file(statusOf(path));
}

bool isFolder(const Path& path) {
  return fs::is_directory(statusOf(path));
}

std::string inQuotes(const Path& path) {
  return fmt::format("'{}'", path.string());
}

std::string extensionOf(const Path& path) {
  return lowerCase(path.extension().string());
}

FileState stateOfFile(const Path& path) {
  FileState state = stateOf(path);
  // Opening a pipe or a device could wait for ever. Neither has a size.
  if (!state.error && state.size == 0 && !isFile(path))
    state.error = std::make_error_code(isFolder(path) ? std::errc::is_a_directory : std::errc::not_supported);
  return state;
}

std::set<Path> filesUnder(const Path& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::set<Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path))
    if (entry.is_regular_file()) files.insert(entry.path());
  return files;
}

std::string stampOf(const Path& file) {
  const FileState state = stateOf(file);
  return fmt::format("{} {} {}\n", file.filename().string(), state.size, state.written.time_since_epoch().count());
}

std::string stampsOf(std::span<const Path> paths) {
  std::string stamps;
  for (const Path& path : paths)
    for (const Path& file : filesUnder(path)) stamps += stampOf(file);
  return stamps;
}

std::string readTextFile(const Path& path, std::string_view what, std::size_t limitBytes) {
  const auto [size, written, error] = stateOfFile(path);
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

void makeFolder(const Path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) failToWrite(folder, error.message());
}

bool isPending(const Path& path) {
  return path.filename().string().starts_with(pendingPrefix);
}

PendingFile::PendingFile(Path destination, bool overwrite, Shape shape)
    : shape_(shape),
      destination_(std::move(destination)),
      temporary_(hiddenBeside(destination_)),
      overwrite_(overwrite) {
  refuseToReplace();
  std::error_code error;
  if (shape == Shape::File)
    write({});
  else if (!fs::create_directory(temporary_, error))
    failToWrite(destination_, error.message());
  // What was private stays so. Not every file system has permissions.
  if (const auto old = statusOf(destination_); fs::exists(old))
    fs::permissions(temporary_, old.permissions() | fs::perms::owner_read | fs::perms::owner_write, error);
}

PendingFile::~PendingFile() {
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
}

void PendingFile::refuseToReplace() const {
  std::error_code error;
  const auto status = fs::status(destination_, error);
  if (!fs::exists(status)) return;
  if (shape_ == Shape::File && !fs::is_regular_file(status)) failToWrite(destination_, "it is a folder or a device");
  if (shape_ == Shape::Folder && !fs::is_directory(status)) failToWrite(destination_, "it is not a folder");
  if (!overwrite_) failAsExisting(destination_);
}

void PendingFile::write(std::string_view text) const {
  writeBytes(temporary_, destination_, text, true);
}

void PendingFile::writeMember(const Path& name, std::string_view bytes) const {
  std::error_code error;
  fs::create_directories((temporary_ / name).parent_path(), error);
  if (error) failToWrite(destination_, error.message());
  writeBytes(temporary_ / name, destination_, bytes, false);
}

void PendingFile::commit() {
  refuseToReplace();
  std::error_code error;
  std::error_code ignored;
  // A folder cannot be renamed over another.
  const Path old = hiddenBeside(destination_);
  if (shape_ == Shape::Folder && isThere(destination_)) error = moveInto(destination_, old);
  if (!error) error = moveInto(temporary_, destination_);
  if (error) {
    ignored = moveInto(old, destination_);
    failToWrite(destination_, error.message());
  }
  fs::remove_all(old, ignored);
}

GrowingText::GrowingText(const PendingFile& file, Path shownPath)
    : shownPath_(std::move(shownPath)), file_(openToWrite(file.temporary(), true), std::fclose) {
  require(file_ != nullptr);
}

void GrowingText::require(bool succeeded) const {
  if (!succeeded) failToWrite(shownPath_, std::generic_category().message(errno));
}

void GrowingText::append(std::string_view text) {
  constexpr std::size_t bytesWorthAFlush = std::size_t{8} << 20U;
  require(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size());
  unflushedBytes_ += text.size();
  const bool isBusy = flushing_.valid() && flushing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  if (unflushedBytes_ < bytesWorthAFlush || isBusy) return;
  awaitFlushing();
  unflushedBytes_ = 0;
  flushing_ = std::async(std::launch::async, [file = file_.get()] { return flushToDisk(file) ? 0 : errno; });
}

void GrowingText::awaitFlushing() {
  if (const int cause = flushing_.valid() ? flushing_.get() : 0; cause != 0)
    failToWrite(shownPath_, std::generic_category().message(cause));
}

void GrowingText::close() {
  awaitFlushing();
  require(std::fflush(file_.get()) == 0 && flushToDisk(file_.get()) && std::fclose(file_.release()) == 0);
}

}  // namespace cellreel
