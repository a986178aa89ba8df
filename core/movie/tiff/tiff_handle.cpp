#include "core/movie/tiff/tiff_handle.hpp"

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

}  // namespace

TiffHandle::TiffHandle(const Path& path, const char* mode) {
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, keepError, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options, ignoreWarning, nullptr);
  tiff_ = TIFFOpenExt(path.string().c_str(), mode, options);
  TIFFOpenOptionsFree(options);
}

TiffHandle::~TiffHandle() {
  if (tiff_ != nullptr) TIFFClose(tiff_);
}

std::string TiffHandle::takeError() {
  return std::exchange(error_, {});
}

}  // namespace cellreel
