layout(location = 0) in vec4 corner;  // in the picture's pixels, then in the image's

uniform vec2 size;  // of the picture

noperspective out vec2 place;

void main() {
    place = corner.zw;
    gl_Position = vec4((2.0 * corner.xy / size - 1.0) * vec2(1, -1), 0, 1);
}
