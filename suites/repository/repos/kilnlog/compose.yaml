x-service: &service
  restart: unless-stopped
  stop_grace_period: 45s

services:
  proxy:
    <<: *service
    image: nginx:stable
    ports: ["8080:80"]
    volumes: ["./deploy/nginx:/etc/nginx:ro"]

  api:
    <<: *service
    build: api
    environment:
      PORT: "8080"
      MAX_UPLOAD_MB: "25"
      DRAIN_SECONDS: "32"
    volumes: ["photos:/photos"]
    healthcheck:
      test: ["CMD", "wget", "-qO-", "http://localhost:8080/api/health"]

  notifier:
    <<: *service
    image: kilnlog/notifier
    stop_grace_period: 5s
    env_file: deploy/notifier.env
    secrets: [api_token]

secrets:
  api_token:
    environment: KILNLOG_TOKEN

volumes:
  photos:
