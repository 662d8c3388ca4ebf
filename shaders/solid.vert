layout(location = 0) in vec3 position;
layout(location = 1) in vec4 traits;  // the normal times 127, then the tag

uniform mat4 matrix;

// Triangles are too small for perspective to show in them, and correcting for it is slow.
noperspective out vec3 normal;

#ifdef TAGGED
noperspective out vec3 marks;  // missing, shared, and the position across the stripes
#endif

#ifdef CUT
uniform vec3 box[2];
out float gl_ClipDistance[6];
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
    for (int axis = 0; axis < 3; axis++) {
        gl_ClipDistance[axis] = position[axis] - box[0][axis];
        gl_ClipDistance[3 + axis] = box[1][axis] - position[axis];
    }
#endif
}
