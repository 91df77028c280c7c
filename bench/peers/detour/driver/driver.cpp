// Builds a Recast mesh of a grid with exact outlines, and runs Detour's queries on it.
//
// Reads a grid, the number of queries, then "sx sy gx gy" for
// each query. Prints the CPU seconds of the build and of all queries, then each path's length,
// or -1 if it is incomplete. With the argument "monotone", partitions so instead of by watershed.
// The text of ../../internal/recast/prelude/prelude.h is put before it.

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
	const Grid grid = readGrid();
	int count;
	need(scanf("%d", &count) == 1, "reading the number of queries");
	std::vector<float> ends(4 * count);
	for (float& x : ends) need(scanf("%f", &x) == 1, "reading a query");

	double began = cpuSeconds();
	dtNavMesh* mesh = build(grid, argc > 1 && !strcmp(argv[1], "monotone"));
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
