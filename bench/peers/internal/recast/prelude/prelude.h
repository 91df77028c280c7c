// What the drivers share: a Recast mesh of a grid, with exact outlines.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <vector>

#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

static void need(bool ok, const char* what) {
	if (!ok) {
		fprintf(stderr, "%s failed\n", what);
		exit(1);
	}
}

static double cpuSeconds() { return double(clock()) / CLOCKS_PER_SEC; }

struct Grid {
	int width, height;
	float cell;
	std::vector<char> blocked;
};

// Reads "width height cell", and a 0 or 1 for each cell (1 is blocked).
static Grid readGrid() {
	Grid grid;
	need(scanf("%d %d %f ", &grid.width, &grid.height, &grid.cell) == 3, "reading the sizes");
	grid.blocked.resize(grid.width * grid.height);
	for (char& cell : grid.blocked) cell = getchar() == '1';
	return grid;
}

// Recast is spared all that a grid does not need: rasterising, filters, erosion and the detail mesh.
static dtNavMesh* build(const Grid& grid, bool monotone) {
	const int width = grid.width, height = grid.height;
	rcContext context(false);
	const float low[3] = {0, -1, 0}, high[3] = {width * grid.cell, 8, height * grid.cell};
	rcHeightfield* field = rcAllocHeightfield();
	need(rcCreateHeightfield(&context, *field, width, height, low, high, grid.cell, 1), "rcCreateHeightfield");
	for (int i = 0; i < width * height; i++) {
		if (!grid.blocked[i]) need(rcAddSpan(&context, *field, i % width, i / width, 0, 1, RC_WALKABLE_AREA, 1), "rcAddSpan");
	}
	rcCompactHeightfield* compact = rcAllocCompactHeightfield();
	need(rcBuildCompactHeightfield(&context, 2, 1, *field, *compact), "rcBuildCompactHeightfield");
	if (monotone) {
		need(rcBuildRegionsMonotone(&context, *compact, 0, 0, 400), "rcBuildRegionsMonotone");
	} else {
		need(rcBuildDistanceField(&context, *compact), "rcBuildDistanceField");
		need(rcBuildRegions(&context, *compact, 0, 0, 400), "rcBuildRegions");
	}
	rcContourSet* contours = rcAllocContourSet();
	need(rcBuildContours(&context, *compact, 0, 0, *contours), "rcBuildContours");
	rcPolyMesh* polys = rcAllocPolyMesh();
	need(rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polys), "rcBuildPolyMesh");
	for (int i = 0; i < polys->npolys; i++) polys->flags[i] = 1;

	dtNavMeshCreateParams params = {};
	params.verts = polys->verts;
	params.vertCount = polys->nverts;
	params.polys = polys->polys;
	params.polyAreas = polys->areas;
	params.polyFlags = polys->flags;
	params.polyCount = polys->npolys;
	params.nvp = polys->nvp;
	params.walkableHeight = 2;
	params.walkableClimb = params.ch = 1;
	params.cs = grid.cell;
	params.buildBvTree = true;
	dtVcopy(params.bmin, polys->bmin);
	dtVcopy(params.bmax, polys->bmax);
	unsigned char* data;
	int size;
	need(dtCreateNavMeshData(&params, &data, &size), "dtCreateNavMeshData");
	dtNavMesh* mesh = dtAllocNavMesh();
	need(dtStatusSucceed(mesh->init(data, size, DT_TILE_FREE_DATA)), "dtNavMesh::init");
	return mesh;
}
