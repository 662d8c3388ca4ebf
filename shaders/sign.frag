in vec2 uv;
flat in float opacity;

uniform sampler2D image;  // premultiplied

out vec4 pixel;

void main() {
    pixel = texture(image, uv, -0.7) * opacity;  // the usual level would blur small letters
}
