package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// flinkName returns the name under which Flink lists a job, given the id that Beam's job server has for it.
func flinkName(id string) string {
	if end := strings.LastIndexByte(id, '_'); end >= 0 {
		return id[:end]
	}
	return id
}

// flinkURL returns the URL of Flink's REST API, which may be given as HOST:PORT.
func flinkURL(address string) (*url.URL, error) {
	withScheme := address
	if !strings.Contains(address, "://") {
		withScheme = "http://" + address
	}
	u, err := url.Parse(withScheme)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("--flink-rest %q is not an address; give that of Flink's web interface, such as localhost:8081", address)
	}
	u.Fragment = "" // as copied from a browser
	return u, nil
}

// CheckFlinkREST reports what is wrong with the address of Flink's REST API, if one is given. It makes no request.
func CheckFlinkREST(runner, address string) error {
	if address == "" {
		return nil
	}
	if runner != Flink {
		return fmt.Errorf("--flink-rest is not for the runner %s; add --runner %s, or leave it out", runner, Flink)
	}
	_, err := flinkURL(address)
	return err
}

// timeToAppear is how long Flink is given to list a job that the job server has only just taken.
const timeToAppear = 10 * time.Second

// cancelInFlink cancels a job through Flink's REST API. It gives up quietly if hasEnded finds that the job is over.
func cancelInFlink(ctx context.Context, address, name string, hasEnded func() bool) error {
	api, err := flinkURL(address)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(timeToAppear); ; time.Sleep(firstPoll) {
		if err = tryToCancelInFlink(ctx, api, name); err == nil || hasEnded() {
			return nil
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			return fmt.Errorf("--flink-rest %s could not cancel it: %w", api.Redacted(), err)
		}
	}
}

func tryToCancelInFlink(ctx context.Context, api *url.URL, name string) error {
	var overview struct {
		Jobs []struct {
			ID      string `json:"jid"`
			Name    string `json:"name"`
			EndTime int64  `json:"end-time"` // -1 until it has ended
		} `json:"jobs"`
	}
	if err := askFlink(ctx, http.MethodGet, api.JoinPath("jobs", "overview"), &overview); err != nil {
		return err
	}
	for _, job := range overview.Jobs {
		if job.Name != name {
			continue
		} else if job.EndTime > 0 {
			return nil
		}
		target := api.JoinPath("jobs", job.ID)
		target.RawQuery = "mode=cancel"
		return askFlink(ctx, http.MethodPatch, target, &struct{}{})
	}
	return errors.New("that Flink does not list the job")
}

func askFlink(ctx context.Context, method string, target *url.URL, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err) // the rest repeats the address
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answers %s", response.Status)
	}
	if json.NewDecoder(response.Body).Decode(answer) != nil {
		return errors.New("its answer is not that of Flink's REST API")
	}
	return nil
}
