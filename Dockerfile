# docker build -t gatcaru .
# docker run --rm -v "$PWD:/videos" -v gatcaru-cache:/cache --user "$(id -u)" gatcaru summarize trip.mp4
#
# PyAV's wheel holds x264 and x265, so an image that you pass on comes under the GPL.
FROM python:3.14-slim AS build
COPY pyproject.toml README.md LICENSE /source/
COPY gatcaru /source/gatcaru
RUN python -m venv /opt/gatcaru && /opt/gatcaru/bin/pip install --no-cache-dir /source

FROM python:3.14-slim
COPY --from=build /opt/gatcaru /opt/gatcaru
# Open to all, so that --user can be the owner of the videos.
RUN useradd --uid 1000 gatcaru && install -d -m 1777 /cache /videos
ENV PATH=/opt/gatcaru/bin:$PATH \
    HOME=/cache \
    USER=gatcaru \
    HF_HOME=/cache/huggingface \
    GATCARU_CACHE=/cache/gatcaru \
    NUMBA_CACHE_DIR=/cache/numba
USER 1000
VOLUME /cache
WORKDIR /videos
ENTRYPOINT ["gatcaru"]
CMD ["--help"]
