#pragma once

namespace cellreel {

enum class Memory { Host, Device };

}  // namespace cellreel
