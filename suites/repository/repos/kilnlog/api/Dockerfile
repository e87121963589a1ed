FROM golang:alpine AS build
COPY . /src
RUN cd /src && go build -o /kilnlog *.go

FROM alpine
COPY --from=build /kilnlog /kilnlog
ENTRYPOINT ["/kilnlog"]
