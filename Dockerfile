FROM python:3.11.13-slim-bookworm

# Skia links to libegl1 and libgl1, though it uses no GPU.
# The fonts are for scripts that the bundled Inter lacks.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ffmpeg fontconfig libegl1 libgl1 \
        fonts-dejavu-core fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji fonts-symbola \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml requirements.lock README.md LICENSE /src/
COPY onetake /src/onetake
RUN pip install --no-cache-dir --constraint /src/requirements.lock "/src[elevenlabs,postgres,s3]"

# Voices are downloaded here, by whichever user owns the channel's folder.
RUN install --directory --mode 1777 /cache
ENV HOME=/cache ONETAKE_CONFIG=/channel/onetake.toml PYTHONUNBUFFERED=1
USER 1000:1000
WORKDIR /channel
ENTRYPOINT ["onetake"]
CMD ["up"]
