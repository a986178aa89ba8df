#include "core/formats/colour_labels.hpp"

#include <unordered_map>

#include "core/formats/label_look.hpp"

namespace cellreel {
namespace {

class ColourLabels final : public Movie {
 public:
  explicit ColourLabels(std::shared_ptr<const Movie> colours) : colours_(std::move(colours)) {
    info_ = colours_->info();
    info_.channels = 1;
    info_.channelNames.clear();
    info_.colour = false;
    info_.numberedByColour = true;
    info_.sampleType = SampleType::Float32;
  }

  bool has(Plane plane) const override { return colours_->has(plane); }
  void requireUnchanged(Plane plane) const override { colours_->requireUnchanged(plane); }

  void read(Plane plane, const Frame& frame) const override {
    std::array<Frame, 3> parts;
    for (plane.channel = 0; plane.channel < 3; ++plane.channel) {
      parts.at(plane.channel) = Frame::onHost(info_.size, loadedType(colours_->info().sampleType));
      colours_->read(plane, parts.at(plane.channel));
    }
    const auto [red, green, blue] = std::array{parts[0].floats(), parts[1].floats(), parts[2].floats()};
    const View<float> values = frame.view<float>();
    std::unordered_map<u64, std::pair<float, std::size_t>> numbersAndCounts{{0, {0, 0}}};
    bool grey = true;
    for (int y = 0; y < frame.height(); ++y)
      for (int x = 0; x < frame.width(); ++x) {
        grey = grey && red(x, y) == green(x, y) && red(x, y) == blue(x, y);
        u64 colour = 0;
        for (const float part : {red(x, y), green(x, y), blue(x, y)})
          colour = mixBits(colour + std::bit_cast<u32>(part));
        const bool black = red(x, y) == 0 && green(x, y) == 0 && blue(x, y) == 0;
        auto& [number, count] =
            numbersAndCounts.try_emplace(black ? 0 : colour, numbersAndCounts.size(), 0).first->second;
        values(x, y) = number;
        ++count;
      }
    const auto countOf = [](const auto& entry) { return entry.second.second; };
    const float background =
        numbersAndCounts.at(0).second > 0 ? 0 : std::ranges::max_element(numbersAndCounts, {}, countOf)->second.first;
    const Frame numbered = grey ? parts[0] : Patches(frame, background).labels;
    for (int y = 0; y < frame.height(); ++y)
      for (int x = 0; x < frame.width(); ++x) values(x, y) = numbered.floats()(x, y);
  }

 private:
  std::shared_ptr<const Movie> colours_;
};

}  // namespace

std::shared_ptr<const Movie> numberedByColour(std::shared_ptr<const Movie> colours) {
  return std::make_shared<ColourLabels>(std::move(colours));
}

}  // namespace cellreel
