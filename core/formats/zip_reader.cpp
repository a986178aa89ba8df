#include "core/formats/zip_reader.hpp"

#include <zip.h>

#include <memory>

#include "core/base/text.hpp"
#include "core/formats/binary_file.hpp"

namespace cellreel {
namespace {

using Zip = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Zip openZip(const Path& path) {
  Zip zip(zip_open(path.string().c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!zip) failToRead(path, "it is not a whole ZIP archive");
  return zip;
}

}  // namespace

std::string readZipComment(const Path& path) {
  const Zip zip = openZip(path);
  const char* comment = zip_get_archive_comment(zip.get(), nullptr, ZIP_FL_ENC_RAW);
  return comment == nullptr ? "" : comment;
}

void readZipEntries(const Path& path, std::size_t limitBytes, const std::function<bool(const std::string&)>& wanted,
                    const std::function<void(const std::string&, std::string)>& take) {
  const Zip zip = openZip(path);
  std::size_t room = limitBytes;
  for (zip_int64_t index = 0; index < zip_get_num_entries(zip.get(), 0); ++index) {
    zip_stat_t entry{};
    if (zip_stat_index(zip.get(), index, 0, &entry) != 0) failToRead(path, zip_strerror(zip.get()));
    if (!wanted(entry.name)) continue;
    if (entry.size > room) failToRead(path, "it unpacks to more than " + formatBytes(limitBytes));
    room -= entry.size;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(zip.get(), index, 0), zip_fclose);
    std::string bytes(entry.size, '\0');
    if (!file || zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes))
      failToRead(path, "an entry is damaged");
    take(entry.name, std::move(bytes));
  }
}

}  // namespace cellreel
