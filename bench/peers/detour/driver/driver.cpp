// Builds a Recast mesh of a grid with exact outlines, and runs Detour's queries on it.
//
// Reads "width height queries", a 0 or 1 for each cell (1 is blocked), then "sx sy gx gy" for
// each query. Prints the CPU seconds of the build and of all queries, then each path's length,
// or -1 if it is incomplete. With the argument "monotone", partitions so instead of by watershed.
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

// Recast is spared all that a grid does not need: rasterising, filters, erosion and the detail mesh.
static dtNavMesh* build(int width, int height, const std::vector<char>& blocked, bool monotone) {
	rcContext context(false);
	const float low[3] = {0, -1, 0}, high[3] = {float(width), 8, float(height)};
	rcHeightfield* field = rcAllocHeightfield();
	need(rcCreateHeightfield(&context, *field, width, height, low, high, 1, 1), "rcCreateHeightfield");
	for (int i = 0; i < width * height; i++) {
		if (!blocked[i]) need(rcAddSpan(&context, *field, i % width, i / width, 0, 1, RC_WALKABLE_AREA, 1), "rcAddSpan");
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
	params.walkableClimb = params.cs = params.ch = 1;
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

static double pathLength(const dtNavMeshQuery& query, const float* ends) {
	const int most = 8192;
	static dtPolyRef corridor[most];
	static float points[3 * most];
	static const dtQueryFilter filter;
	const float from[3] = {ends[0], 0, ends[1]}, to[3] = {ends[2], 0, ends[3]}, reach[3] = {0.1f, 2, 0.1f};
	dtPolyRef first = 0, last = 0;
	float start[3], goal[3];
	int polys = 0, corners = 0;
	query.findNearestPoly(from, reach, &filter, &first, start);
	query.findNearestPoly(to, reach, &filter, &last, goal);
	if (!first || !last || query.findPath(first, last, start, goal, &filter, corridor, &polys, most) != DT_SUCCESS) return -1;
	query.findStraightPath(start, goal, corridor, polys, points, nullptr, nullptr, &corners, most);
	double length = 0;
	for (int i = 1; i < corners; i++) length += dtVdist2D(points + 3 * i - 3, points + 3 * i);
	return length;
}

int main(int argc, char** argv) {
	int width, height, count;
	need(scanf("%d %d %d ", &width, &height, &count) == 3, "reading the sizes");
	std::vector<char> blocked(width * height);
	for (char& cell : blocked) cell = getchar() == '1';
	std::vector<float> ends(4 * count);
	for (float& x : ends) need(scanf("%f", &x) == 1, "reading a query");

	double began = cpuSeconds();
	dtNavMesh* mesh = build(width, height, blocked, argc > 1 && !strcmp(argv[1], "monotone"));
	printf("%.9f\n", cpuSeconds() - began);

	// A search has a node for each polygon at most. A larger pool would only take longer to clear.
	dtNavMeshQuery query;
	const int polys = static_cast<const dtNavMesh*>(mesh)->getTile(0)->header->polyCount;
	need(dtStatusSucceed(query.init(mesh, dtClamp(polys + 1, 64, 65535))), "dtNavMeshQuery::init");
	std::vector<double> lengths(count);
	began = cpuSeconds();
	for (int i = 0; i < count; i++) lengths[i] = pathLength(query, &ends[4 * i]);
	printf("%.9f\n", cpuSeconds() - began);
	for (double length : lengths) printf("%.6f\n", length);
}
