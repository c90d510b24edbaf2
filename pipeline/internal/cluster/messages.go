package cluster

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
)

// A messageLog follows the stream of a job's messages, and keeps those that may say why the job has failed.
//
// The stream stays open until the job has ended. If a listener has gone when a job fails, Flink's job
// server throws while it sends the stack trace, and so never records that the job has failed.
type messageLog struct {
	// done is closed when the server has ended the stream, which it does after the job's last message.
	done chan struct{}

	mu     sync.Mutex
	faults []string // the errors and stack traces, each once
	broken bool     // a stream was lost, so the job's state may stay at RUNNING for ever
}

// replayInterval is how often the messages are read again once a stream has been lost.
const replayInterval = 5 * time.Second

func followMessages(ctx context.Context, server jobpb.JobServiceClient, id string) *messageLog {
	l := &messageLog{done: make(chan struct{})}
	go func() {
		defer close(l.done)
		if l.read(ctx, server, id) == nil {
			return
		}
		l.mu.Lock()
		l.broken = true
		l.mu.Unlock()
		// The lost listener keeps the server from reaching any later one, but each new stream starts with the messages so far.
		for ended := false; !ended && ctx.Err() == nil; {
			limited, release := context.WithTimeout(ctx, replayInterval)
			if ended = l.read(limited, server, id) == nil; !ended {
				<-limited.Done()
			}
			release()
		}
	}()
	return l
}

// read returns nil if the server has ended the stream.
func (l *messageLog) read(ctx context.Context, server jobpb.JobServiceClient, id string) error {
	stream, err := server.GetMessageStream(ctx, &jobpb.JobMessagesRequest{JobId: id})
	for err == nil {
		var update *jobpb.JobMessagesResponse
		if update, err = stream.Recv(); update.GetMessageResponse() != nil {
			l.add(ctx, update.GetMessageResponse())
		} else if state := update.GetStateResponse(); state != nil {
			slog.InfoContext(ctx, "the job's state", "id", id, "state", state.GetState())
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (l *messageLog) add(ctx context.Context, message *jobpb.JobMessage) {
	text := message.GetMessageText()
	isFault := message.GetImportance() >= jobpb.JobMessage_JOB_MESSAGE_ERROR || isStackTrace(text)
	if isFault || message.GetImportance() >= jobpb.JobMessage_JOB_MESSAGE_BASIC {
		slog.InfoContext(ctx, text)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if isFault && !slices.Contains(l.faults, text) {
		l.faults = append(l.faults, text)
	}
}

func isStackTrace(text string) bool { return strings.Contains(text, "\n\tat ") }

// showsUnrecordedFailure reports whether the job has failed though its state does not say so.
// Flink's job server sends a stack trace only then.
func (l *messageLog) showsUnrecordedFailure() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.broken && slices.ContainsFunc(l.faults, isStackTrace)
}

// timeForLastMessages is how long the cause of a failure may lag behind the job's state.
const timeForLastMessages = 2 * time.Second

// report returns what the runner has said of a job that has failed.
func (l *messageLog) report() string {
	select {
	case <-l.done:
	case <-time.After(timeForLastMessages):
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.faults) == 0 {
		return "the runner has not said why"
	}
	return strings.Join(l.faults, "\n")
}
