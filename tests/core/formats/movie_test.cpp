#include <tiffio.h>

#include "core/base/json.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/open_movie.hpp"
#include "tests/support/plain.hpp"

namespace cellreel::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

struct TiffStyle {
  const char* mode = "w";
  int compression = COMPRESSION_NONE;
  std::string description{};
};

void writeWithLibtiff(const std::string& path, const Frames& frames, const TiffStyle& style = {}) {
  TIFF* tiff = TIFFOpen(path.c_str(), style.mode);
  for (const Frame& frame : frames) {
    const auto sampleBytes = static_cast<int>(bytesPerPixel(frame.type()));
    for (const auto& [tag, value] :
         {std::pair{TIFFTAG_IMAGEWIDTH, frame.width()},
          {TIFFTAG_IMAGELENGTH, frame.height()},
          {TIFFTAG_BITSPERSAMPLE, 8 * sampleBytes},
          {TIFFTAG_ROWSPERSTRIP, 4},
          {TIFFTAG_SAMPLEFORMAT, frame.type() == PixelType::F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
          {TIFFTAG_COMPRESSION, style.compression},
          {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK}})
      TIFFSetField(tiff, tag, value);
    if (!style.description.empty()) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, style.description.c_str());
    for (int y = 0; y < frame.height(); ++y) {
      const u8* start = frame.pixel(0, y).data<u8>();
      std::vector<u8> row(
          start, start + static_cast<std::ptrdiff_t>(frame.width()) * sampleBytes);  // libtiff swaps bytes in place
      TIFFWriteScanline(tiff, row.data(), y, 0);
    }
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
}

Frames numbered(int count) {
  Frames frames(count);
  for (int index = 0; index < count; ++index) frames[index] = constantFrame({40, 30}, PixelType::U16, index);
  return frames;
}

class Movies : public testing::Test {
 protected:
  TemporaryFolder folder_;
  std::string path_ = folder_ / "films of Zoë.tif";
};

TEST_F(Movies, TiffOfEveryTypeOrderAndCompressionReadsBack) {
  for (const PixelType type : {PixelType::U8, PixelType::U16, PixelType::F32})
    for (const char* mode : {"wl", "wb", "w8", "w8b"})
      for (const int compression : {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE}) {
        const Frames frames = randomFrames(3, {21, 10}, type, type == PixelType::U8 ? 256 : 65536);
        writeWithLibtiff(path_, frames, {mode, compression});
        const Source source(openMovie(path_));
        EXPECT_TRUE(matches(source.read(2), frames[2]));
        EXPECT_TRUE(matches(framesOf(source), frames)) << mode << compression;
      }
}

TEST_F(Movies, AFolderIsReadInNaturalOrderWithoutItsStrays) {
  const Frames frames = numbered(4);
  int index = 0;
  for (const char* name : {"t1.tif", "T2.TIF", "t10.tiff", "t011.tif"})
    writeWithLibtiff(folder_ / name, {frames[index++]});
  for (const char* name : {"._t1.tif", "Thumbs.db", "notes.txt", "preview.png"}) writeTextFile(folder_ / name, "stray");
  EXPECT_TRUE(matches(framesOf(Source(openMovie(folder_.path().string()))), frames));
}

TEST_F(Movies, AFrameOfAnotherSizeIsNamed) {
  writeWithLibtiff(folder_ / "a.tif", numbered(1));
  writeWithLibtiff(folder_ / "b.tif", {constantFrame({5, 5}, PixelType::U16, 1)});
  EXPECT_THAT(failureOf([&] { framesOf(Source(openMovie(folder_.path().string()))); }),
              AllOf(HasSubstr("b.tif"), HasSubstr("5 × 5")));
}

TEST_F(Movies, HyperstacksOfferChannelsSlicesAndProjections) {
  writeWithLibtiff(path_, numbered(12),
                   {"w", COMPRESSION_NONE, "ImageJ=1.53\nimages=12\nchannels=2\nslices=3\nframes=2\n"});
  const auto movie = openMovie(path_);
  EXPECT_EQ(meanOf(Source(movie, {1, 1}).read(1)), 9);
  EXPECT_EQ(meanOf(Source(movie, {0, Selection::maxProjection}).read(1)), 10);
  EXPECT_EQ(meanOf(Source(movie, {1, Selection::meanProjection}).read(0)), 3);
  EXPECT_THAT(Source(movie).notices(), Contains(HasSubstr("2 channels")));
  EXPECT_THAT(failureOf([&] { Source(movie, {2, 0}).read(0); }), HasSubstr("no channel 2"));
}

TEST_F(Movies, SlicesAreTimeUnlessTheUserSaysOtherwise) {
  writeWithLibtiff(path_, numbered(6), {"w", COMPRESSION_NONE, "ImageJ=1.53\nimages=6\nslices=6\n"});
  EXPECT_EQ(openMovie(path_)->info().frames, 6);
  EXPECT_THAT(openMovie(path_)->info().notices, Contains(HasSubstr("read as time")));
  EXPECT_EQ(openMovie(path_, {{}, SlicesAs::Depth, {}, {}, {}})->info().slices, 6);
  EXPECT_EQ(meanOf(Source(openMovie(path_, {{}, {}, 2, {}, {}}), {1, {}}).read(2)), 5);
  EXPECT_THAT(failureOf([&] { openMovie(path_, {{}, {}, 4, {}, {}}); }), HasSubstr("do not divide"));
}

TEST_F(Movies, BadFilesNameTheirCause) {
  const auto failure = [&] { return failureOf([&] { openMovie(path_); }); };
  EXPECT_THAT(failure(), AllOf(HasSubstr("Zoë"), HasSubstr("No such file")));
  writeTextFile(path_, "");
  EXPECT_THAT(failure(), HasSubstr("empty"));
  writeTextFile(path_, "These are notes, not pixels.");
  EXPECT_THAT(failure(), HasSubstr("not a TIFF"));
  EXPECT_THAT(failureOf([] { openMovie("demo:other"); }), HasSubstr("demo:sheet"));
}

TEST_F(Movies, AFileCutAnywhereGivesWholeFramesWithANoticeOrAnError) {
  const Frames frames = randomFrames(4, {20, 9}, PixelType::U16);
  for (const TiffStyle& style :
       {TiffStyle{}, {"w8", COMPRESSION_LZW}, {"w", COMPRESSION_NONE, "ImageJ=1.53\nimages=4\nframes=4\n"}}) {
    writeWithLibtiff(path_, frames, style);
    for (auto bytes = static_cast<i64>(std::filesystem::file_size(path_)) - 100; bytes > 4; bytes -= 37) {
      std::filesystem::resize_file(path_, bytes);
      try {
        const Source source(openMovie(path_));
        EXPECT_TRUE(matches(framesOf(source), Frames(frames.begin(), frames.begin() + source.frameCount()))) << bytes;
        EXPECT_THAT(source.notices(), Contains(HasSubstr("cut short"))) << bytes;
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), HasSubstr("cut short"));
      }
    }
  }
}

TEST(Demos, RepeatExactlyAndTheirLabelsLieOnTheCells) {
  const auto demo = makeDemo("demo:nuclei");
  const Frame frame = Source(demo).read(30);
  EXPECT_TRUE(matches(Source(makeDemo("demo:nuclei")).read(30), frame));
  const Frame labels = demo->trueLabels(30);
  EXPECT_GT(
      equalShare(
          makeFrame(frame.size(), PixelType::U8, [&](int x, int y) { return frame.floats()(x, y) > 650 ? 1 : 0; }),
          makeFrame(frame.size(), PixelType::U8, [&](int x, int y) { return labels.floats()(x, y) > 0 ? 1 : 0; })),
      0.98);
  EXPECT_GT(std::ranges::max(demo->trueLabels(59).values<u32>()),
            std::ranges::max(demo->trueLabels(0).values<u32>()) + 20)
      << "nuclei divide";
}

TEST(Demos, TheSheetIsConfluentAndSlow) {
  const auto demo = makeDemo("demo:sheet");
  EXPECT_GT(std::ranges::min(demo->trueLabels(0).values<u32>()), 0);
  EXPECT_THAT(equalShare(demo->trueLabels(10), demo->trueLabels(11)), AllOf(testing::Gt(0.98), testing::Lt(1)));
}

}  // namespace
}  // namespace cellreel::test
