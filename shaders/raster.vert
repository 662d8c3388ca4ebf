layout(location = 0) in vec2 corner;  // in the image's pixels

uniform vec2 origin;  // in clip space: where the image starts, and the size of its pixels
uniform vec2 pitch;

noperspective out vec2 place;

void main() {
    place = corner;
    gl_Position = vec4(origin + pitch * corner, 0, 1);
}
