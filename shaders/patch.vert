uniform vec2 box[2];  // in clip space: where the image's first and last corner go

noperspective out vec2 uv;

void main() {
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(mix(box[0], box[1], uv), 0, 1);
}
