#include "core/jobs/probe/traces.hpp"

#include "core/base/statistics.hpp"
#include "core/formats/roi/roi.hpp"
#include "core/jobs/probe/line_profile.hpp"

namespace cellreel {
namespace {

double meanOver(const std::vector<PixelRun>& runs, const RawFrame& frame) {
  FiniteMean mean;
  for (const auto [y, first, end] : runs)
    for (int x = first; x < end; ++x) mean.add(frame.at(x, y));
  return mean.value();
}

}  // namespace

MeanInFrame meanOfShape(const Shape& shape, const RawFrames& frames) {
  if (shape.kind == ShapeKind::Line)
    return
        [profile = LineProfile(shape, frames)](const RawFrame& frame) { return meanOfFinite(profile.valuesIn(frame)); };
  std::vector<Point> outline = shape.within(frames.framing()).outline();
  if (shape.kind == ShapeKind::Point)
    return [point = outline.front()](const RawFrame& frame) {
      return frame.at(Point{std::round(point.x), std::round(point.y)});
    };
  for (Point& corner : outline) corner = corner + roiAreaOffset;
  return [runs = runsInside({outline}, frames.framing().size)](const RawFrame& frame) { return meanOver(runs, frame); };
}

Table tracesOf(RawFrames& frames, const std::vector<Shape>& shapes, int channel) {
  Table traces{{"frame"}, {}};
  std::vector<MeanInFrame> means;
  for (const Shape& shape : shapes) {
    traces.columns.emplace_back(shape.name);
    means.push_back(meanOfShape(shape, frames));
  }
  frames.forEach(channel, {0, frames.info().frames - 1}, "Measuring the regions", [&](int frame, const RawFrame& raw) {
    traces.values.push_back(frame);
    for (const MeanInFrame& mean : means) traces.values.push_back(mean(raw));
  });
  return traces;
}

Table withoutBackground(const Table& traces, std::size_t background) {
  const std::size_t dropped = background + 1;
  Table rest{traces.columns, {}};
  rest.columns.erase(rest.columns.begin() + static_cast<std::ptrdiff_t>(dropped));
  for (std::size_t row = 0; row < traces.rowCount(); ++row) {
    rest.values.push_back(traces.at(row, 0));
    for (std::size_t column = 1; column < traces.columns.size(); ++column)
      if (column != dropped) rest.values.push_back(traces.at(row, column) - traces.at(row, dropped));
  }
  return rest;
}

Table relativeChange(Table traces, FrameRange baseline) {
  for (std::size_t column = 1; column < traces.columns.size(); ++column) {
    std::vector<double> atRest;
    for (std::size_t row = 0; row < traces.rowCount(); ++row)
      if (baseline.contains(traces.at(row, 0))) atRest.push_back(traces.at(row, column));
    const double rest = meanOfFinite(atRest);
    for (std::size_t index = column; index < traces.values.size(); index += traces.columns.size())
      traces.values[index] = rest > 0 ? traces.values[index] / rest - 1 : NAN;
  }
  return traces;
}

}  // namespace cellreel
