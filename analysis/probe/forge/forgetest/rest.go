package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// restRequest is a REST request to a repository that the caller can read.
type restRequest struct {
	*Repo
	url *url.URL
	// id is the path's parameter.
	id     string
	header http.Header
}

// restHandler returns a response body or an HTTP error status.
type restHandler func(restRequest) any

// newRESTRouter registers each route under the name and under the ID of a repository.
func (s *Server) newRESTRouter() *http.ServeMux {
	router := http.NewServeMux()
	for route, handler := range listRoutes() {
		pattern := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "{id}")
		if strings.HasPrefix(route, "/git/") {
			pattern = strings.Replace(pattern, "{id}", "{id...}", 1) // A ref name can contain slashes.
		}
		serve := func(w http.ResponseWriter, r *http.Request) { s.serveREST(w, r, route, handler) }
		router.HandleFunc("/repos/{owner}/{repo}"+pattern, serve)
		router.HandleFunc("/repositories/{repo_id}"+pattern, serve)
	}
	router.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.t.Errorf("forgetest: no route for %s", r.URL)
		http.NotFound(w, r)
	})
	return router
}

func (s *Server) serveREST(w http.ResponseWriter, r *http.Request, route string, handler restHandler) {
	body := s.callHandler(w.Header(), r, handler)
	status, isError := body.(int)
	if isError {
		body = jsonObject{"message": http.StatusText(status)}
	}
	status = cmp.Or(status, http.StatusOK)
	if s.hasSchemas {
		if err := validateREST("/repos/{owner}/{repo}"+route, r, status, body); err != nil {
			s.t.Errorf("forgetest: %s %s: %v", r.Method, r.URL, err)
		}
	}
	if !isError {
		etag := `W/"` + DeriveSHA(fmt.Sprint(body)) + `"`
		w.Header().Set("ETag", etag)
		if r.Header.Get("If-None-Match") == etag {
			w.Header().Del("Link")
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	writeJSON(w, status, body)
}

// callHandler returns the result of handler, or an HTTP status if the repository of r is unreadable or was renamed.
func (s *Server) callHandler(header http.Header, r *http.Request, handler restHandler) any {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := r.PathValue("owner") + "/" + r.PathValue("repo")
	repo, repoID := s.findRepo(name), parseInt(r.PathValue("repo_id"))
	if repoID > 0 && repoID <= len(s.repos) {
		repo = s.repos[repoID-1]
	}
	switch {
	case repo == nil || repo.access == Hidden || repo.access != Public && r.Header.Get("Authorization") == "":
		return http.StatusNotFound
	case repo.access == Forbidden:
		return http.StatusForbidden
	case repoID == 0 && !strings.EqualFold(name, repo.currentName.String()):
		header.Set("Location", fmt.Sprint("http://", apiHost, "/repositories/", repo.id, strings.TrimPrefix(r.URL.RequestURI(), "/repos/"+name)))
		return http.StatusMovedPermanently
	}
	return handler(restRequest{repo, r.URL, r.PathValue("id"), header})
}

// selectPage returns the requested page of items, and sets the Link header if a next page exists.
func (c restRequest) selectPage(items []jsonObject) []jsonObject {
	query := c.url.Query()
	size, page := min(cmp.Or(parseInt(query.Get("per_page")), 30), 100), max(parseInt(query.Get("page")), 1)
	if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		next := url.URL{Scheme: "http", Host: apiHost, Path: c.url.Path, RawQuery: query.Encode()}
		c.header.Set("Link", `<`+next.String()+`>; rel="next"`)
	}
	return append([]jsonObject{}, items[min((page-1)*size, len(items)):min(page*size, len(items))]...)
}

// buildCountedPage returns an object with the requested page under the key name, and len(items) as total_count.
func (c restRequest) buildCountedPage(name string, items []jsonObject) jsonObject {
	return jsonObject{"total_count": len(items), name: c.selectPage(items)}
}
