FROM python:3.14-slim

COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt /source \
    && useradd --uid 10001 clda \
    && install -d -o clda /data

# The sampler is compiled for the processor that it first runs on, and kept with the state.
ENV STREAM_CLDA_STATE=/data/state NUMBA_CACHE_DIR=/data/compiled
USER 10001
WORKDIR /data
ENTRYPOINT ["stream-clda"]
