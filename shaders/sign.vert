// Each instance is one rectangle in space.
const int AT_ONCE = 32;  // as in render/signs.py

uniform mat4 matrix;
uniform vec3 frames[3 * AT_ONCE];  // its top left corner, the way across, and the way down
uniform vec4 parts[AT_ONCE];  // of the image: where it starts, and its size

out vec2 uv;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    int at = 3 * gl_InstanceID;
    gl_Position = matrix * vec4(frames[at] + corner.x * frames[at + 1] + corner.y * frames[at + 2], 1);
    uv = parts[gl_InstanceID].xy + corner * parts[gl_InstanceID].zw;
    uv.y = 1.0 - uv.y;
}
