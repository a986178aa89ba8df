#include <QApplication>

#include "tests/support/support.hpp"
#include "ui/common/theme.hpp"
#include "ui/view/movie_view.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const cellreel::test::PrivateHome home;
  cellreel::test::engines();
  cellreel::ui::MovieView::chooseSurfaceFormat(0);
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("cellreel");
  cellreel::ui::theme::apply();
  return RUN_ALL_TESTS();
}
