#include <QScrollArea>
#include <QTextBrowser>
#include <QToolBar>
#include <QTreeWidget>

#include "core/formats/open_movie.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/plate_map.hpp"
#include "ui/common/theme.hpp"
#include "ui/stills/still_dialog.hpp"

namespace cellreel::test {
namespace {

class Layout : public Window {
 protected:
  /// Wells A01, A02 and B02 with two frames and three slices. Slice z has a square of 1000 × (well + 2) at 10 + 15 × z.
  std::string plate() {
    makeFolder(folder_ / "plate");
    for (int index = 0; const char* well : {"A01", "A02", "B02"}) {
      for (int plane = 0; plane < 6; ++plane) {
        const Frame frame = makeFrame({64, 48}, PixelType::U16, [=](int x, int y) {
          return std::abs(x - 10 - 15 * (plane % 3)) < 5 && std::abs(y - 24) < 5 ? 1000 * (index + 2) : 100;
        });
        exportMovie(engines().cpu(),
                    {sourceOf({frame}), {}, folder_ / fmt::format("plate/{}_z{}_t{}.tif", well, plane % 3, plane / 3)});
      }
      ++index;
    }
    MovieChoice movie{folder_ / "plate"};
    movie.options.pattern = "{well}_z{z}_t{t}";
    document().openMovie(movie);
    settle();
    return movie.location;
  }

  /// The names of the controls that are narrower than they need, or reach out of what holds them.
  QStringList clipped() {
    // Results may have just filled a control, which is laid out before the next painting.
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    QStringList names;
    for (const QWidget* widget : window().findChildren<QWidget*>()) {
      const bool control =
          widget->inherits("QAbstractButton") || widget->inherits("QComboBox") || widget->inherits("QAbstractSpinBox");
      // The style sizes the arrows of a bar of tabs.
      if (!control || widget->parentWidget()->inherits("QTabBar") || !widget->isVisible() ||
          widget->accessibleName().isEmpty() || widget->mapTo(&window(), QPoint()).x() < -100)
        continue;
      bool fits = widget->sizePolicy().horizontalPolicy() == QSizePolicy::Ignored ||
                  widget->width() >= lesser(widget->minimumSizeHint().width(), widget->maximumWidth());
      for (const QWidget* outer = widget->parentWidget(); outer != nullptr; outer = outer->parentWidget())
        fits = fits && widget->mapTo(outer, widget->rect().topRight()).x() < outer->width();
      if (!fits) names << widget->accessibleName();
    }
    return names;
  }
};

TEST_F(Layout, NothingIsClippedInASmallWindow) {
  open("demo:foci", loadRecipe("foci"));
  // The second is a full HD screen at 200%.
  for (const QSize size : {QSize(1366, 768), QSize(960, 540)}) {
    showPanel("Layers");
    settle();
    window().resize(size);
    for (const char* panel : {"Layers", "Movie", "Computing Time", "Results", "Answer", "Movies", "Plots", "Traces",
                              "Explore", "Table", "Cell", "Regions", "Corrections", "Lineage", "Doubts"}) {
      showPanel(panel);
      settle();
      EXPECT_EQ(window().size(), size) << panel;
      EXPECT_GE(view().height(), (size.height() > 700 ? 0.6 : 0.5) * size.height()) << panel;
      EXPECT_EQ(clipped().join(", ").toStdString(), "") << panel << " at " << size.width();
    }
    const auto& tools = part<QToolBar>();
    for (QAction* action : tools.actions())
      EXPECT_TRUE(action->isSeparator() || tools.widgetForAction(action)->isVisible());
    EXPECT_TRUE(control<QLabel>("Time of the recipe").text().contains(" ms"));
  }
}

TEST_F(Layout, TheThemeChangesAtOnce) {
  open(squareMovie());
  press(Qt::Key_R);
  command("Light Theme");
  settle();
  EXPECT_EQ(control("Figures").palette().color(QPalette::Base), QApplication::palette().color(QPalette::Base));
  EXPECT_EQ(view().grabFramebuffer().pixelColor(0, 0), ui::theme::light.canvas);
  const QWidget& quiet = control("Display path");
  EXPECT_EQ(quiet.palette().color(quiet.foregroundRole()), ui::theme::light.quiet);
  command("Light Theme");
  EXPECT_FALSE(ui::theme::isLight());
}

TEST_F(Layout, SlidersAndThePlateMapMoveThroughAPlateAndEachWellKeepsItsMarkup) {
  plate();
  EXPECT_EQ(colourAt(10, 24), QColor(Qt::white));
  press(Qt::Key_Period);
  settle();
  EXPECT_EQ(colourAt(25, 24), QColor(Qt::white));
  press(QKeySequence("Ctrl+B"));

  click("Plate Map…");
  auto& map = control<ui::PlateMap>("Plate map");
  waitUntil([&] { return map.pictureCount() == 3; }, "the thumbnails");
  EXPECT_EQ(map.areaOf(1).left(), map.areaOf(2).left());
  click(map, map.areaOf(2).center().toPoint());
  settle();
  EXPECT_EQ(wellIn(control<QLabel>("Position name").text().toStdString()), (Well{1, 1}));
  EXPECT_TRUE(document().recipe().markup.empty());
  EXPECT_TRUE(document().markupUnsaved());

  press(QKeySequence::Save);
  answerFileDialog(folder_ / "plate.cellreel");
  window().files().open(QString::fromStdString(folder_ / "plate.cellreel"));
  settle();
  press(Qt::Key_BracketLeft);
  press(Qt::Key_BracketLeft);
  settle();
  EXPECT_THAT(document().recipe().markup.badFrames, testing::ElementsAre(0));
  EXPECT_FALSE(document().modified());
}

TEST_F(Layout, ShapesAreMovedReshapedCroppedToAndDeleted) {
  open(squareMovie(), smoothAndCut());
  const auto& shapes = document().recipe().markup.shapes;
  press(Qt::Key_2);
  drag(view(), pointOf(5, 15), pointOf(25, 35));
  settle();
  const std::vector<Point> drawn = shapes.at(0).points;
  press(Qt::Key_Escape);
  drag(view(), pointOf(15, 25), pointOf(18, 24));
  EXPECT_EQ(shapes[0].points[0], (drawn[0] + Point{3, -1}));
  const QPoint corner = view().sight().onScreen(shapes[0].points[1]).toPoint();
  drag(view(), corner, corner + pointOf(4, 0) - pointOf(0, 0));
  EXPECT_EQ(shapes[0].points[1], (drawn[1] + Point{7, -1}));

  command("Crop to the Selected Region");
  settle();
  EXPECT_EQ(preview().picture()->framing.corner, (shapes[0].points[0] + Point{0.5, 0.5}));
  EXPECT_EQ(colourAt(15, 25), QColor(Qt::white)) << "the view keeps the movie's coordinates";
  view().setFocus();
  press(Qt::Key_Delete);
  EXPECT_TRUE(shapes.empty());
  EXPECT_EQ(document().recipe().stages.size(), 3);

  press(Qt::Key_U);
  drag(view(), pointOf(12, 20), pointOf(28, 32));
  EXPECT_NEAR(control<QLabel>("Hint").text().section(' ', 0, 0).toDouble(), 20, 0.3);
  EXPECT_TRUE(shapes.empty());
}

TEST_F(Layout, AProjectionIsSavedAsValuesOrColouredByTime) {
  open(squareMovie());
  click("Projection over Time");
  auto& dialog = part<ui::StillDialog>();
  const auto colourOf = [&](int x, int y) {
    waitUntil([&] { return !dialog.image().isNull(); }, "the projection");
    return dialog.image().pixelColor(QPoint(x, y) * dialog.image().width() / 64);
  };
  EXPECT_EQ(colourOf(40, 25), QColor(Qt::white));
  click("Save…");
  answerFileDialog(folder_ / "most.tif");
  EXPECT_TRUE(matches(Source(openMovie(folder_ / "most.tif")).read(0),
                      [](int x, int y) { return x >= 10 && x < 42 && y >= 20 && y < 30 ? 3000 : 1000; }));
  choose("Method", "coloured");
  EXPECT_GT(colourOf(11, 25).blue(), colourOf(11, 25).red() + 100);
  EXPECT_GT(colourOf(41, 25).red(), colourOf(41, 25).blue() + 100);
}

TEST_F(Layout, TheSearchFindsStagesAndTheManualAndEachStageHasHelp) {
  open(squareMovie());
  click("Search");
  typeText("resample");
  press(Qt::Key_Return);
  EXPECT_THAT(stageIds(), testing::ElementsAre("resample"));
  click("Help on This Stage");
  EXPECT_TRUE(control<QLabel>("Stage help").text().contains("bilinear"));
  click("Search");
  typeText("the tables");
  press(Qt::Key_Return);
  EXPECT_TRUE(control<QTextBrowser>("Manual").toPlainText().contains("corrected_mean"));
}

}  // namespace
}  // namespace cellreel::test
