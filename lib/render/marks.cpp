#include "render/marks.h"
void kiln::render::read_marks(const Path&, const EngineAxes&, Marks&) {}
