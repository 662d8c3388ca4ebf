in vec2 uv;

uniform sampler2D image;  // premultiplied

out vec4 pixel;

void main() {
    pixel = texture(image, uv, -0.7);  // the usual level would blur small letters
}
