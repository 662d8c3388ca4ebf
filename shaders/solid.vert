layout(location = 0) in vec3 position;
layout(location = 1) in vec4 traits;  // the normal times 127, then the tag

uniform mat4 matrix;

// Triangles are too small for perspective to show in them, and correcting for it is slow.
noperspective out vec3 normal;

#ifdef TAGGED
noperspective out vec3 marks;  // missing, shared, and the position across the stripes
#endif

#ifdef CUT
uniform vec4 planes[7];
out float gl_ClipDistance[7];
#endif

invariant gl_Position;

void main() {
    gl_Position = matrix * vec4(position, 1);
    normal = traits.xyz;
#ifdef TAGGED
    int tag = int(traits.w);
    marks = vec3((tag & MISSING) != 0, float(tag & SHARED) / SHARED, dot(position, vec3(34, 34, 52)));
#endif
#ifdef CUT
    for (int side = 0; side < 7; side++) {
        gl_ClipDistance[side] = dot(planes[side], vec4(position, 1));
    }
#endif
}
