uniform mat4 matrix;  // from the sheet's two axes
uniform vec2 box[2];

#ifdef CUT
uniform vec4 planes[7];  // in the sheet's own terms
out float gl_ClipDistance[7];
#endif

out vec2 place;

invariant gl_Position;

void main() {
    place = vec2(box[gl_VertexID & 1].x, box[gl_VertexID >> 1].y);
    gl_Position = matrix * vec4(place, 0, 1);
#ifdef CUT
    for (int side = 0; side < 7; side++) {
        gl_ClipDistance[side] = dot(planes[side], vec4(place, 0, 1));
    }
#endif
}
