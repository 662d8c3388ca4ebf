layout(location = 0) in vec3 position;
layout(location = 1) in vec4 traits;  // the normal times 127, then the tag

uniform mat4 matrix;
uniform vec3 turn[2];  // the camera's right and up

out vec2 normal;  // a place in the table of light

#ifdef TAGGED
uniform vec3 stripes;
out vec3 marks;  // places in the table of colours: the share, the gap, the stripe
#endif

#ifdef CUT
uniform vec4 planes[7];
out float gl_ClipDistance[7];
#endif

invariant gl_Position;

void main() {
    gl_Position = matrix * vec4(position, 1);
    normal = vec2(dot(traits.xyz, turn[0]), dot(traits.xyz, turn[1])) + NORMAL_STEPS / 2;
#ifdef TAGGED
    int tag = int(traits.w);
    marks.x = float(tag & SHARED) / SHARED * (SHARED_STEPS - 1) + 0.5;
    marks.y = float(tag & MISSING) * (MISSING_STEPS - 1) + 0.5;
    marks.z = dot(position, stripes) * STRIPE_STEPS;
#endif
#ifdef CUT
    for (int side = 0; side < 7; side++) {
        gl_ClipDistance[side] = dot(planes[side], vec4(position, 1));
    }
#endif
}
