#include "core/formats/codecs/jpeg_xr.hpp"

#include <mutex>

#include "core/base/child_process.hpp"
#include "core/base/system/machine.hpp"
#include "core/base/system/shared_library.hpp"
#include "core/formats/codecs/codecs.hpp"

namespace cellreel {
namespace {

/// Those that no thread is using.
class IdleDecoders {
 public:
  std::unique_ptr<ChildProcess> take() {
    {
      const std::scoped_lock lock(mutex_);
      std::erase_if(idle_, [](const auto& decoder) { return !decoder->isOurs(); });
      if (!idle_.empty()) {
        auto decoder = std::move(idle_.back());
        idle_.pop_back();
        return decoder;
      }
    }
    const Path program = folderOfCodeAt(&codecs()) / (std::string("cellreel-jpeg-xr") + systemNames().programEnding);
    if (!isFile(program)) throw IoError("JPEG XR needs " + inQuotes(program) + ", which is missing.");
    return std::make_unique<ChildProcess>(program, std::vector<std::string>());
  }

  void giveBack(std::unique_ptr<ChildProcess> decoder) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(decoder));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<ChildProcess>> idle_;
};

}  // namespace

DecodedImage decodeJpegXr(const std::string& encoded, DecodedImage like) {
  static IdleDecoders decoders;
  const JpegXrRequest request{encoded.size(), like.size.width, like.size.height, like.samples,
                              static_cast<int>(bytesPerSample(like.type))};
  auto decoder = decoders.take();
  try {
    decoder->write({reinterpret_cast<const char*>(&request), sizeof request}, {});
    decoder->write(encoded, {});
    const std::string samples = decoder->read(request.decodedBytes(), {});
    like.bytes.assign(samples.begin(), samples.end());
  } catch (const IoError&) {
    return {};
  }
  decoders.giveBack(std::move(decoder));
  return like;
}

}  // namespace cellreel
