noperspective in vec2 uv;
flat in vec4 tint;

uniform sampler2D atlas;

out vec4 pixel;

void main() {
    pixel = tint * texture(atlas, uv);
    pixel.rgb *= pixel.a;
}
