#pragma once

#include <memory>

#include "core/compute/frame_presenter.hpp"

namespace cellreel {

/// Null in a build without CUDA. It does not touch the GPU until it is used.
std::unique_ptr<FramePresenter> makeInteropPresenter();

}  // namespace cellreel
