package lsp

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"
)

// shouldShowResult reports whether the server opens the result of call in the editor. Helix supports
// window/showDocument without advertising it, so the server's code actions set Show.
func (s *server) shouldShowResult(call invocation) bool {
	return *cmp.Or(call.decodeOptions().Show, &s.client.supportsShowDocument)
}

// showFile opens path in the editor or, if that fails, shows a message with description and path.
func (s *server) showFile(ctx context.Context, path, description string) {
	var result struct {
		Success bool `json:"success"`
	}
	err := s.callClient(ctx, protocol.MethodWindowShowDocument, object{"uri": s.pathToURI(path), "takeFocus": true}, &result)
	if err != nil || !result.Success {
		s.showMessage(protocol.MessageTypeInfo, description+" is in "+path)
	}
}

// progressDelay hides the progress indicator for short operations.
const progressDelay = 500 * time.Millisecond

var progressCount atomic.Int64

// beginProgress shows title in a progress indicator, from progressDelay until ctx is cancelled or end is called.
func (s *server) beginProgress(ctx context.Context, title string) (end func()) {
	if !s.client.supportsProgress {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(progressDelay):
		}
		token := fmt.Sprint(serverName, "-", progressCount.Add(1))
		if s.callClient(s.ctx, protocol.MethodWindowWorkDoneProgressCreate, object{"token": token}, nil) != nil {
			return
		}
		s.notifyClient(protocol.MethodProgress, object{"token": token, "value": protocol.WorkDoneProgressBegin{Kind: "begin", Title: title}})
		<-ctx.Done()
		s.notifyClient(protocol.MethodProgress, object{"token": token, "value": protocol.WorkDoneProgressEnd{Kind: "end"}})
	}()
	return cancel
}
