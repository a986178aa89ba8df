#include "core/jobs/export/refusals.hpp"
#include "core/jobs/probe/line_profile.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/regions/region_views.hpp"
#include "ui/state/raw_work.hpp"

namespace cellreel::ui {
namespace {

class LineView : public QWidget {
 public:
  LineView(Workspace& workspace, ChannelChoice channel)
      : document_(workspace.document),
        preview_(workspace.preview),
        shapes_(workspace.shapes),
        channel_(std::move(channel)) {
    width_->setPrefix(tr("width "));
    connect(width_, &QSpinBox::valueChanged, this,
            [this](int width) { shapes_.change([=](Shape& shape) { shape.width = width; }); });
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    addCurve(profilePlot_, {}, curveColour(0));
    profilePlot_->yAxis->setLabel(tr("intensity"));
    kymographPlot_->yAxis->setRangeReversed(true);
    kymographPlot_->setToolTip(tr("Click to go to a frame."));
    map_->setInterpolate(false);
    cursor_->setPen(theme::dark.warning);
    QLayout* controls = row({width_, {status_, 1}, saveProfile_, saveKymograph_});
    setLayout(column({controls, {row({profilePlot_, kymographPlot_}), 1}}, {.spacing = 3}));

    connect(kymographPlot_, &QCustomPlot::mousePress, this, [this](const QMouseEvent* event) {
      document_.setFrame(document_.clock().frameNearest(kymographPlot_->yAxis->pixelToCoord(event->position().y())));
    });
    for (const Task* task : {&profileTask_, &kymographTask_})
      connect(task, &Task::statusChanged, status_, &QLabel::setText);
    connect(&shapes_, &ShapeSelection::changed, this, [this] {
      followTheLine();
      // That of the line as it was must not be saved in its name.
      if (drawn_ == wantedKymograph()) return;
      drawn_ = {};
      kymographTask_.cancel();
      saveKymograph_->setEnabled(false);
    });
    connect(&preview_, &LivePreview::ticked, this, [this] {
      followTheLine();
      drawKymographIfDue();
    });
  }

 private:
  /// The selected one, or else the last.
  std::optional<Shape> line() const {
    if (shapes_.shape() != nullptr && shapes_.shape()->kind == ShapeKind::Line) return *shapes_.shape();
    const auto last = std::ranges::find(shapes_.all().rbegin(), shapes_.all().rend(), ShapeKind::Line, &Shape::kind);
    return last == shapes_.all().rend() ? std::nullopt : std::optional(*last);
  }

  bool ready() const {
    return isVisible() && preview_.picture() != nullptr && !preview_.picture()->provisional && !preview_.outdated();
  }
  Key wanted() const {
    return line() ? keyOf(keyOfRawFrames(document_), channel_(), keyOfShapes(std::array{*line()})) : Key();
  }

  Key wantedKymograph() const { return keyOf(wanted(), document_.range().first, document_.range().last); }

  void followTheLine() {
    if (!ready()) return;
    const Key key = wanted().at(document_.frame() + 1);
    if (std::exchange(profiled_, key) == key) return;
    const std::optional<Shape> shape = line();
    const QSignalBlocker quiet(width_);
    width_->setEnabled(shapes_.shape() != nullptr && shape == *shapes_.shape());
    if (shape && shape->width != width_->value()) width_->setValue(shape->width);
    if (!shape) {
      profileTask_.cancel();
      showProfile({});
      status_->setText(tr("Draw a line on the movie."));
      return;
    }
    profileTask_.runLatest(
        onRawFrames(preview_, [this, shape, channel = channel_(), frame = document_.frame()](RawFrames& frames) {
          const LineProfile profile(*shape, frames);
          Table table{{profile.distanceColumn(), "value"}, {}};
          for (std::size_t index = 0; const double value : profile.valuesIn(frames.at(channel, frame)))
            table.values.insert(table.values.end(), {profile.distances()[index++], value});
          return [this, table] { showProfile(table); };
        }));
  }

  void showProfile(const Table& profile) {
    profile_ = profile;
    saveProfile_->setEnabled(profile.rowCount() > 0);
    profilePlot_->graph()->data()->clear();
    for (std::size_t index = 0; index < profile.rowCount(); ++index)
      profilePlot_->graph()->addData(profile.at(index, 0), profile.at(index, 1));
    if (profile.rowCount() > 0)
      profilePlot_->xAxis->setLabel(qt(document_.clock().quantityOf(profile.columns[0]).title));
    profilePlot_->rescaleAxes();
    profilePlot_->yAxis->scaleRange(1.1);
    cursor_->point1->setCoords(0, document_.clock().at(document_.frame()));
    cursor_->point2->setCoords(1, document_.clock().at(document_.frame()));
    for (QCustomPlot* plot : {profilePlot_, kymographPlot_}) plot->replot(QCustomPlot::rpQueuedReplot);
  }

  void drawKymographIfDue() {
    if (!ready()) return;
    const FrameRange range = document_.range();
    const Key key = wantedKymograph();
    if (std::exchange(drawn_, key) == key) return;
    kymographTask_.cancel();
    showKymograph(nullptr);
    if (!line() || lengthOf(*line(), document_.source().info()) == 0) return;
    kymographTask_.restart(onRawFrames(preview_, [this, shape = *line(), channel = channel_(),
                                                  range](RawFrames& frames) {
      return [this, made = std::make_shared<const Kymograph>(frames, shape, channel, range)] { showKymograph(made); };
    }));
  }

  void showKymograph(std::shared_ptr<const Kymograph> kymograph) {
    kymograph_ = std::move(kymograph);
    saveKymograph_->setEnabled(kymograph_ != nullptr);
    map_->setVisible(kymograph_ != nullptr);
    kymographPlot_->replot(QCustomPlot::rpQueuedReplot);
    if (!kymograph_) return;
    const Clock& clock = document_.clock();
    const Frame& image = kymograph_->image;
    const FrameRange range = kymograph_->range;
    // The map's rows are evenly spaced in time, and the frames need not be.
    constexpr int mostCells = 2000;
    const Size size{lesser(image.width(), mostCells), clamped(image.height(), 2, mostCells)};
    const QCPRange times(clock.at(range.first), range.count() > 1 ? clock.at(range.last) : clock.at(range.first) + 1);
    map_->data()->setSize(size.width, size.height);
    map_->data()->setRange({0, kymograph_->profile.distances().back()}, times);
    std::vector<double> values;
    for (int y = 0; y < size.height; ++y) {
      const int frame =
          clamped(clock.frameNearest(times.lower + times.size() * y / (size.height - 1)), range.first, range.last);
      for (int x = 0; x < size.width; ++x)
        map_->data()->setCell(
            x, y, values.emplace_back(image.floats()(x * (image.width() - 1) / (size.width - 1), frame - range.first)));
    }
    QCPColorGradient colours;
    const auto stops = colourStops("fire");
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) colours.setColorStopAt(share, colourIn(stops, share));
    colours.setNanHandling(QCPColorGradient::nhTransparent);
    map_->setGradient(colours);
    const Contrast contrast = distributionOf(values, 0.001)->automatic;
    map_->setDataRange({contrast.low, contrast.high});
    kymographPlot_->xAxis->setLabel(qt(clock.quantityOf(kymograph_->profile.distanceColumn()).title));
    kymographPlot_->yAxis->setLabel(clock.axisTitle());
    map_->rescaleAxes();
  }

  void askToSave(const QString& filter, const QString& suggestion, const std::function<void(const Path&)>& write) {
    askForPath(window(), PathKind::ToSave, tr("Save"), filter, suggestion, [this, write](const QString& path) {
      try {
        refuseToReplace(document_.source().info(), path.toStdString());
        write(path.toStdString());
      } catch (const Error& error) {
        emit shapes_.refused(error.what());
      }
    });
  }

  void saveKymograph() {
    askToSave(tr("Values (*.tif);;Table (*.csv);;Picture with axes (*.png)"), "kymograph.tif",
              [this, kymograph = kymograph_](const Path& path) {
                if (extensionOf(path) != ".png") return kymograph->save(path, document_.source().info(), true);
                cursor_->setVisible(false);
                const QImage picture = kymographPlot_->toPixmap(640, 480, 2).toImage();
                cursor_->setVisible(true);
                savePng(picture, path);
              });
  }

  Document& document_;
  LivePreview& preview_;
  ShapeSelection& shapes_;
  ChannelChoice channel_;
  /// What was last asked for.
  Key profiled_;
  Key drawn_;
  Table profile_;
  std::shared_ptr<const Kymograph> kymograph_;
  QSpinBox* width_ = numberBox(tr("Line width"), 1, 1, widestLine, tr(" px"));
  QLabel* status_ = plainLabel({}, Tone::Quiet);
  QAbstractButton* saveProfile_ = textButton(tr("Save profile…"), [this] {
    askToSave(tr("Table (*.csv)"), "profile.csv",
              [profile = profile_](const Path& path) { writeTextFile(path, profile.csv()); });
  });
  QAbstractButton* saveKymograph_ = textButton(tr("Save kymograph…"), [this] { saveKymograph(); });
  QCustomPlot* profilePlot_ = makePlot(tr("Line profile"));
  QCustomPlot* kymographPlot_ = makePlot(tr("Kymograph"));
  QCPColorMap* map_ = new QCPColorMap(kymographPlot_->xAxis, kymographPlot_->yAxis);
  QCPItemStraightLine* cursor_ = new QCPItemStraightLine(kymographPlot_);
  Task profileTask_;
  Task kymographTask_;
};

}  // namespace

QWidget* makeLineView(Workspace& workspace, const ChannelChoice& channel) {
  return new LineView(workspace, channel);
}

}  // namespace cellreel::ui
