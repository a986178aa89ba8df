#include <fmt/format.h>

#include "core/formats/readers.hpp"
#include "core/formats/units.hpp"

namespace cellreel {
namespace {

/// A header, a row of notes for each plane, and the planes. Newer files count their stage points as panels; in older
/// ones these take turns along the axis of time.
class DeltaVisionMovie final : public FileMovie {
 public:
  DeltaVisionMovie(const Path& path, std::optional<int> position)
      : FileMovie(path),
        bigEndian_(file_.bytes(deltaVisionSignatureAt, 1) == "\xC0"),
        header_(file_, 0, headerBytes, bigEndian_) {
    readAxes();
    info_.calibration.pixelSizeUm = toMicrometres(header_.at<float>(PixelWidth), "um");
    info_.calibration.setPixelHeight(toMicrometres(header_.at<float>(PixelHeight), "um"));
    info_.calibration.zStepUm = toMicrometres(header_.at<float>(PixelDepth), "um");
    info_.setPosition(position, panels_ > 0 ? panels_ : countStagePoints());
    if (panels_ == 0) info_.frames = visits_ / info_.positions;
    for (int time = 0; time < info_.frames; ++time) info_.timesS.push_back(noteOf(visitOf(time), Seconds));
    keepWholeFrames(path);
  }

  bool has(Plane plane) const override { return file_.holds(offsetOf(plane), grid_.spanBytes()); }

  void read(Plane plane, const Frame& frame) const override {
    readGrid(file_, offsetOf(plane), grid_, frame);
    // The lowest row is stored first.
    auto* pixels = static_cast<u8*>(frame.data());
    const std::size_t row = frame.bytes() / info_.size.height;
    for (std::size_t top = 0, bottom = frame.bytes() - row; top < bottom; top += row, bottom -= row)
      std::swap_ranges(pixels + top, pixels + top + row, pixels + bottom);
  }

 private:
  static constexpr u64 headerBytes = 1024;
  enum Field : u64 {
    Width = 0,
    Height = 4,
    Planes = 8,
    Mode = 12,
    PixelWidth = 40,
    PixelHeight = 44,
    PixelDepth = 48,
    NoteBytes = 92,
    NoteIntegers = 128,
    NoteFloats = 130,
    FileType = 160,
    Times = 180,
    Order = 182,
    Channels = 196,
    Wavelengths = 198,
    LongTimes = 852,
    Panels = 880
  };
  enum Note : u64 { Seconds = 1, StageX = 2, StageY = 3 };

  void readAxes() {
    using enum SampleType;
    constexpr std::array<std::optional<SampleType>, 8> types{UInt8, Int16, Float32, {}, {}, Int16, UInt16, Int32};
    const u32 mode = header_.at<u32>(Mode);
    const auto type = mode < types.size() ? types.at(mode) : std::nullopt;
    if (!type) file_.fail("DeltaVision files of complex numbers are not supported. Save it from Fiji as TIFF");
    info_.sampleType = *type;
    info_.setSize(file_.path(), header_.at<u32>(Width), header_.at<u32>(Height));
    grid_ = SampleGrid::dense(*type, info_.size, 1, bigEndian_);
    const i64 channels = greater<i64>(1, header_.at<u16>(Channels));
    const i64 planes = header_.at<u32>(Planes);
    i64 times = header_.at<u16>(Times);
    constexpr u16 withPanels = 100;
    // Other programs keep the newer type, and write over its fields.
    if (header_.at<u16>(FileType) == withPanels && header_.at<u32>(Panels) <= lesser<i64>(planes, maxPlanes)) {
      panels_ = static_cast<int>(header_.at<u32>(Panels));
      if (times == 0 || times == UINT16_MAX) times = lesser<i64>(header_.at<u32>(LongTimes), maxPlanes + 1);
    }
    visits_ = greater(1, static_cast<int>(times));
    const i64 stacks = visits_ * channels * greater(1, panels_);
    if (planes % stacks != 0) file_.fail("its planes do not divide into its times and channels");
    info_.setAxes(file_.path(), visits_, channels, planes / stacks);
    constexpr i64 listedWavelengths = 5;
    for (i64 channel = 0; channel < lesser(channels, listedWavelengths); ++channel) {
      const int wavelength = header_.at<u16>(Wavelengths + 2 * channel);
      info_.channelNames.push_back(wavelength > 0 ? fmt::format("{} nm", wavelength) : "");
    }
  }

  int visitOf(int time) const { return panels_ > 0 ? time : time * info_.positions + info_.position; }

  u64 numberOf(u64 visit, u64 channel, u64 slice) const {
    // The fastest comes first: Z, wavelength, time and panel.
    constexpr std::array<std::string_view, 15> orders{"ZTWP", "WZTP", "ZWTP", "ZPWT", "ZWPT", "WZPT", "WPTZ", "PWTZ",
                                                      "PTWZ", "PZWT", "PWZT", "WPZT", "WTPZ", "TWPZ", "TPWZ"};
    const u16 stated = header_.at<u16>(Order);
    const std::array<u64, 4> places{slice, channel, visit, static_cast<u64>(panels_ > 0 ? info_.position : 0)};
    const std::array counts{info_.slices, info_.channels, visits_, greater(1, panels_)};
    u64 number = 0;
    for (u64 stride = 1; const char letter : orders.at(stated < orders.size() ? stated : 0)) {
      const std::size_t axis = std::string_view("ZWTP").find(letter);
      number += places.at(axis) * stride;
      stride *= counts.at(axis);
    }
    return number;
  }

  u64 offsetOf(Plane plane) const {
    return headerBytes + header_.at<u32>(NoteBytes) +
           numberOf(visitOf(plane.time), plane.channel, plane.slice) * grid_.spanBytes();
  }

  /// NaN where the file keeps none.
  double noteOf(int visit, Note note) const {
    const u64 integers = header_.at<u16>(NoteIntegers);
    const u64 floats = header_.at<u16>(NoteFloats);
    const u64 at = 4 * (numberOf(visit, 0, 0) * (integers + floats) + integers + note);
    if (note >= floats || at + 4 > header_.at<u32>(NoteBytes) || !file_.holds(headerBytes + at, 4)) return NAN;
    return fieldAt<float>(file_, headerBytes + at, bigEndian_);
  }

  /// The visits until the stage first comes back.
  int countStagePoints() const {
    const double near = 0.1 * info_.size.width * info_.calibration.pixelSizeUm.value_or(1);
    const auto apart = [&](int a, int b) {
      return std::hypot(noteOf(a, StageX) - noteOf(b, StageX), noteOf(a, StageY) - noteOf(b, StageY)) > near;
    };
    int points = 1;
    while (points < visits_ && apart(0, points)) ++points;
    return points;
  }

  bool bigEndian_;
  Block header_;
  SampleGrid grid_;
  /// Time points, over all stage points that are no panels.
  int visits_ = 1;
  int panels_ = 0;
};

}  // namespace

MoviePointer openDeltaVisionMovie(const Path& path, std::optional<int> position) {
  return std::make_shared<DeltaVisionMovie>(path, position);
}

}  // namespace cellreel
