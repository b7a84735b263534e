# FalkorDB's module needs glibc, so not Alpine. From glibc 2.38 on, falkordblite comes as a wheel.
ARG BASE=python:3.12-slim-trixie

FROM ${BASE} AS base
RUN apt-get update \
 && apt-get install --yes --no-install-recommends libgomp1 \
 && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/memory-sidecar/venv/bin:$PATH \
    HF_HOME=/opt/memory-sidecar/models

FROM base AS build
# Any of pdf, tracing, anthropic and gemini, separated by commas.
ARG EXTRAS=pdf,tracing
WORKDIR /src
RUN python -m venv /tmp/installer && /tmp/installer/bin/pip install --quiet --no-cache-dir uv
COPY pyproject.toml requirements.lock ./
RUN python -m venv --without-pip /opt/memory-sidecar/venv \
 && /tmp/installer/bin/uv pip install --quiet --compile-bytecode --python /opt/memory-sidecar/venv \
      --constraint requirements.lock --requirement pyproject.toml ${EXTRAS:+--extra "$EXTRAS"}
COPY README.md LICENSE NOTICE ./
COPY app app
RUN /tmp/installer/bin/uv pip install --quiet --compile-bytecode --python /opt/memory-sidecar/venv --no-deps .
# The models go into the image, so that it starts without a network. Empty means the default.
ARG MEMORY_EMBEDDING_MODEL MEMORY_EMBEDDING_MODEL_FILE MEMORY_TOKENIZER MEMORY_RERANKER_MODEL MEMORY_RERANKER_MODEL_FILE
RUN memory-sidecar prefetch && chmod -R a+rX /opt/memory-sidecar/models

FROM base
LABEL org.opencontainers.image.title="memory-sidecar" \
      org.opencontainers.image.description="Long-term memory for AI agents"
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp --shell /usr/sbin/nologin memory \
 && install --directory --owner memory --group memory --mode 0700 /data
COPY --from=build /opt/memory-sidecar /opt/memory-sidecar
COPY LICENSE NOTICE docs/licences.md /usr/share/doc/memory-sidecar/
ARG MEMORY_EMBEDDING_MODEL MEMORY_EMBEDDING_MODEL_FILE MEMORY_TOKENIZER MEMORY_RERANKER_MODEL MEMORY_RERANKER_MODEL_FILE
ENV MEMORY_DATA_DIR=/data \
    MEMORY_EMBEDDING_MODEL=$MEMORY_EMBEDDING_MODEL \
    MEMORY_EMBEDDING_MODEL_FILE=$MEMORY_EMBEDDING_MODEL_FILE \
    MEMORY_TOKENIZER=$MEMORY_TOKENIZER \
    MEMORY_RERANKER_MODEL=$MEMORY_RERANKER_MODEL \
    MEMORY_RERANKER_MODEL_FILE=$MEMORY_RERANKER_MODEL_FILE
# By number, so that Kubernetes can see that it is not root.
USER 10001:10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=15m \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["memory-sidecar"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
