#include "core/export/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <set>

#include "core/base/bounded_queue.hpp"
#include "core/base/stopwatch.hpp"
#include "core/export/frame_sink.hpp"
#include "core/recipe/chain_check.hpp"
#include "core/recipe/recipe_file.hpp"

namespace cellreel {
namespace {

constexpr std::size_t queuedFrames = 2;

/// Labels are written with 16 bits, which every viewer shows, unless one turns out not to fit.
class LabelsNeed32Bits : public std::exception {};

bool converts(const Recipe& recipe) {
  return std::ranges::none_of(recipe.stages, &Stage::enabled);
}

SampleType storedType(const Plan& plan, bool wideLabels) {
  const PixelType type = plan.nodes()[plan.output()].type;
  if (type == PixelType::F32) return SampleType::Float32;
  if (type == PixelType::U32 && wideLabels) return SampleType::UInt32;
  const bool bytes =
      type == PixelType::U8 || (plan.output() == 0 && plan.source().info().sampleType == SampleType::UInt8);
  return bytes ? SampleType::UInt8 : SampleType::UInt16;
}

template <class From, class To>
void writeNarrowed(FrameSink& sink, const Frame& frame) {
  const auto values = frame.values<const From>();
  if (std::ranges::max(values) > std::numeric_limits<To>::max()) throw LabelsNeed32Bits();
  sink.write(std::vector<To>(values.begin(), values.end()).data());
}

void writeFrame(FrameSink& sink, const Frame& frame, SampleType type) {
  if (bytesPerSample(type) == bytesPerPixel(frame.type()))
    sink.write(frame.data());
  else if (type == SampleType::UInt8)
    writeNarrowed<u16, u8>(sink, frame);
  else
    writeNarrowed<u32, u16>(sink, frame);
}

/// What is written for a frame that was never acquired.
Frame blankLike(const Frame& frame) {
  Frame blank = Frame::onHost(frame.size(), frame.type());
  std::memset(blank.data(), 0, blank.bytes());
  if (frame.type() == PixelType::F32) std::ranges::fill(blank.values<float>(), NAN);
  return blank;
}

FrameFacts factsOf(const Source& source, FrameRange range) {
  const MovieInfo& info = source.info();
  FrameFacts facts{range.count(), info.calibration, {}, {}};
  for (int frame = range.first; frame <= range.last; ++frame) {
    if (!info.timesS.empty()) facts.timesS.push_back(info.timesS[frame]);
    if (!source.has(frame)) facts.missingFrames.push_back(frame - range.first);
  }
  return facts;
}

std::map<std::string, double> derivedValues(const Recipe& recipe, const Plan& plan) {
  std::map<std::string, double> derived;
  for (int index = 0; index < plan.stageCount(); ++index)
    for (const auto& [name, value] : plan.stages()[index]->arguments.values)
      if (value != recipe.stages[index].arguments.values.at(name))
        derived[recipe.stages[index].id + "." + name] = std::get<double>(value);
  return derived;
}

/// One pass over the range: a reading thread, the lane on the caller's thread, and a writing thread.
class Pipeline {
 public:
  Pipeline(Lane& lane, const Plan& plan, FrameRange range, FrameSink* sink, SampleType type)
      : lane_(lane),
        plan_(plan),
        range_(range),
        sink_(sink),
        type_(type),
        read_(queuedFrames, failed_.get_token()),
        computed_(queuedFrames, failed_.get_token()) {
    const int reach = plan.reaches({plan.output()}).front();
    toRead_ = {greater(0, range.first - reach), lesser(plan.source().frameCount() - 1, range.last + reach)};
  }

  void run(ExportReport& report, const Progress& progress) {
    const std::stop_callback forward(lane_.worker().stopToken(), [&] { failed_.request_stop(); });
    auto reader = std::async(std::launch::async, [&] { guard([&] { readAll(); }); });
    auto writer = std::async(std::launch::async, [&] { guard([&] { writeAll(); }); });
    guard([&] { computeAll(report, progress); });
    writer.wait();
    const bool whole = !failed_.stop_requested();
    failed_.request_stop();  // the reader may hold frames that the cache made needless
    reader.wait();
    lane_.setReader({});
    if (!whole) std::rethrow_exception(error_ ? error_ : std::make_exception_ptr(Cancelled()));
  }

 private:
  void guard(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (failed_.request_stop()) error_ = std::current_exception();
    }
  }

  Frame read(const Source& source, int frame) const {
    Frame host = lane_.worker().allocateForUpload(source.size(), source.type());
    source.read(frame, host);
    return host;
  }

  void readAll() {
    for (int frame = toRead_.first; frame <= toRead_.last; ++frame) read_.push(read(plan_.source(), frame));
  }

  void writeAll() {
    for (int done = 0; done < range_.count(); ++done) {
      const Frame frame = computed_.pop();
      if (sink_ != nullptr)
        writeFrame(*sink_, plan_.source().has(range_.first + done) ? frame : blankLike(frame), type_);
    }
  }

  void computeAll(ExportReport& report, const Progress& progress) {
    lane_.setReader([this, next = toRead_.first](const Source& source, int frame) mutable {
      if (frame < next || source.identity() != plan_.source().identity()) return read(source, frame);
      Frame host;
      for (; next <= frame; ++next) host = read_.pop();
      return host;
    });
    for (int frame = range_.first; frame <= range_.last; ++frame) {
      const Evaluation evaluation = lane_.evaluate(plan_, {plan_.output()}, frame);
      const Stopwatch downloading;
      const Frame host = lane_.worker().download(evaluation.frames.front());
      report.downloadMs += downloading.elapsedMs() / range_.count();
      report.uploadMs += evaluation.uploadMs.value_or(0) / range_.count();
      report.stages.resize(evaluation.stages.size());
      for (std::size_t index = 0; index < report.stages.size(); ++index)
        report.stages[index] = {
            evaluation.stages[index].id,
            report.stages[index].ms.value_or(0) + evaluation.stages[index].ms.value_or(0) / range_.count(), false};
      computed_.push(host);
      if (progress) progress("Exporting", static_cast<double>(frame - range_.first + 1) / range_.count());
    }
  }

  Lane& lane_;
  const Plan& plan_;
  FrameRange range_;
  FrameRange toRead_;
  FrameSink* sink_;
  SampleType type_;
  std::stop_source failed_;
  std::exception_ptr error_;
  BoundedQueue<Frame> read_;
  BoundedQueue<Frame> computed_;
};

ExportReport exportPlan(Lane& lane, const Plan& plan, const ExportRequest& request, FrameRange range, bool wideLabels,
                        const Progress& progress) {
  ExportReport report;
  report.frames = range.count();
  report.derived = derivedValues(request.recipe, plan);
  report.series = seriesOf(plan.stages(), range.first, range.last);
  Recipe recipe = request.recipe;
  if (plan.source().info().channels > 1) recipe.selection.channel = plan.source().channel();
  if (plan.source().info().slices > 1) recipe.selection.z = plan.source().z();
  Json provenance{{"program", "Cellreel " CELLREEL_VERSION},
                  {"backend", nameOf(lane.engine().kind())},
                  {"first_frame", range.first},
                  {"derived", report.derived},
                  {"recipe", toJson(recipe)}};
  const Source& source = plan.source();
  const FrameFacts facts = factsOf(source, range);
  addFacts(provenance, facts);
  if (!facts.missingFrames.empty())
    report.notices.push_back(
        fmt::format("{} of the frames were never acquired. The result marks them as missing; other programs will show "
                    "zeros or NaN.",
                    facts.missingFrames.size()));
  const bool named = source.channel() >= 0 && source.channel() < std::ssize(source.info().channelNames);
  const SinkSpec spec{source.size(),
                      storedType(plan, wideLabels),
                      kindOf(plan.nodes()[plan.output()].type),
                      range.first,
                      facts,
                      named ? source.info().channelNames[source.channel()] : "",
                      jsonText(provenance, -1)};
  const auto sink = request.path.empty() ? nullptr : openSink(request.path, spec, request.overwrite);
  Pipeline(lane, plan, range, sink.get(), spec.type).run(report, progress);
  if (sink) sink->commit();
  return report;
}

}  // namespace

void refuseToReplace(const MovieInfo& movie, const Path& path) {
  if (path.empty()) return;
  const auto resolved = [](const Path& of) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(of), ignored) / "";
  };
  std::set<Path> replaced;
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) replaced.insert(resolved(path));
  for (const Path& old : replacedBy(path)) replaced.insert(resolved(old));
  const std::string target = resolved(path).string();
  // A hard link needs no check: a new file takes over the name, and the movie keeps its own.
  for (const Path& file : movie.files) {
    if (replaced.empty() && movie.files.size() > 1) return;
    const Path own = resolved(file);
    if (replaced.contains(own) || target.starts_with(own.string()) ||
        (extensionOf(path) == ".zarr" && own.string().starts_with(target)))
      throw InputError(fmt::format("{} is part of the movie itself. Choose another name.", inQuotes(path)));
  }
}

ExportReport exportMovie(Engine& engine, const ExportRequest& given, const Progress& progress,
                         const std::stop_token& stop) {
  const Stopwatch clock;
  ExportRequest request = given;
  const bool outlines = !request.path.empty() && formatOf(request.path) == OutputFormat::RoiSet;
  const auto kind = [&] { return kindAfter(request.recipe, static_cast<int>(request.recipe.stages.size())); };
  if (outlines && kind() == Kind::Mask) request.recipe.stages.push_back(request.recipe.makeStage("label"));
  const Source source = converts(request.recipe) ? request.source.keepingNonFinite() : request.source;
  const FrameRange range = request.range.value_or(FrameRange{0, source.frameCount() - 1});
  if (range.first < 0 || range.last < range.first || range.last >= source.frameCount())
    throw InputError(fmt::format("There are no frames {} to {}: the movie has frames 0 to {}.", range.first, range.last,
                                 source.frameCount() - 1));
  refuseToReplace(source.info(), request.path);
  // A name that cannot be written should fail before a long pass over the movie, not after it.
  if (!request.path.empty())
    openSink(request.path, {source.size(), SampleType::UInt8, kind(), 0, {1, {}, {}, {}}, {}, {}}, request.overwrite);

  Lane lane(engine, {Priority::Background, CachePolicy::ReadOnly, false});
  lane.worker().setStopToken(stop);
  const Plan plan = bindRecipe(lane, source, request.recipe, Passes::Finish, progress);
  const std::size_t frameBytes =
      source.size().pixels() * (bytesPerPixel(source.type()) + bytesPerPixel(plan.nodes()[plan.output()].type));
  const auto queues = engine.hostCache().reserve((queuedFrames + 1) * frameBytes);
  lane.reserve(plan, {plan.output()});
  ExportReport report;
  try {
    report = exportPlan(lane, plan, request, range, outlines, progress);
  } catch (const LabelsNeed32Bits&) {
    report = exportPlan(lane, plan, request, range, true, progress);
  }
  std::ranges::copy(source.notices(), std::inserter(report.notices, report.notices.begin()));
  std::ranges::copy(noticesOf(plan), std::back_inserter(report.notices));
  report.totalMs = clock.elapsedMs();
  return report;
}

}  // namespace cellreel
