#include "core/formats/tiff/tiff_handle.hpp"

#include <array>
#include <cstdio>
#include <utility>

namespace cellreel {
namespace {

int keepError(TIFF* /*tiff*/, void* error, const char* /*module*/, const char* format, va_list arguments) {
  auto& kept = *static_cast<std::string*>(error);
  std::array<char, 512> text{};
  if (kept.empty() && std::vsnprintf(text.data(), text.size(), format, arguments) > 0) kept = text.data();
  return 1;
}

// Vendors' private tags make warnings normal.
int ignoreWarning(TIFF* /*tiff*/, void* /*data*/, const char* /*module*/, const char* /*format*/,
                  va_list /*arguments*/) {
  return 1;
}

auto optionsKeeping(std::string& error) {
  std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keepError, &error);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignoreWarning, nullptr);
  return options;
}

/// On Windows, only the wide form takes long paths.
template <class Letter>
TIFF* openByNativeName(const Letter* path, const char* mode, TIFFOpenOptions* options) {
  if constexpr (std::is_same_v<Letter, wchar_t>)
    return TIFFOpenWExt(path, mode, options);
  else
    return TIFFOpenExt(path, mode, options);
}

}  // namespace

TiffHandle::TiffHandle(const Path& path, const char* mode)
    : tiff_(openByNativeName(path.c_str(), mode, optionsKeeping(error_).get())) {}

TiffHandle::TiffHandle() {
  const auto transfer = [](thandle_t, void*, tmsize_t count) { return count; };
  tiff_ = TIFFClientOpenExt(
      "", "w", nullptr, transfer, transfer, [](thandle_t, toff_t offset, int) { return offset; },
      [](thandle_t) { return 0; }, [](thandle_t) { return toff_t{0}; }, nullptr, nullptr, optionsKeeping(error_).get());
}

TiffHandle::~TiffHandle() {
  if (tiff_ != nullptr) TIFFClose(tiff_);
}

std::string TiffHandle::takeError() {
  return std::exchange(error_, {});
}

}  // namespace cellreel
