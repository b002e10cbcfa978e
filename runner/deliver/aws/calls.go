package aws

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// issuing are the actions, besides those of STS, that return or set a credential.
var issuing = []string{
	"AssumeRole", "AssumeRoleWithSAML", "AssumeRoleWithWebIdentity", "AssumeRoot", "GetFederationToken", "GetSessionToken",
	"CreateAccessKey", "CreateLoginProfile", "UpdateLoginProfile", "CreateServiceSpecificCredential", "ResetServiceSpecificCredential", // IAM
	"UploadSSHPublicKey", "UploadSigningCertificate", "CreateVirtualMFADevice",
	"GetAuthorizationToken",                                                   // ECR
	"GetClusterCredentials", "GetClusterCredentialsWithIAM", "GetCredentials", // Redshift
	"GetCredentialsForIdentity", "GetOpenIdTokenForDeveloperIdentity", // Cognito
	"CreateBucketAccessKey", "GetInstanceAccessDetails", "DownloadDefaultKeyPair", "GetRelationalDatabaseMasterUserPassword", // Lightsail
	"GetJobDetails", "GetThirdPartyJobDetails", "PollForJobs", // CodePipeline
	"CreateBuild", "GetComputeAccess", "GetInstanceAccess", "RequestUploadCredentials", // GameLift
	"GetAccessToken",                     // Systems Manager
	"GetSpaceCredentialsForOrganization", // CloudWatch
}

// harmless are the actions of STS that issue nothing.
var harmless = []string{"GetCallerIdentity", "GetAccessKeyInfo", "DecodeAuthorizationMessage"}

// actionsOf returns every action that a request names, in any of AWS's protocols but REST.
func actionsOf(req *http.Request, body []byte) (actions []string) {
	encoded := req.URL.RawQuery
	if path.Clean("/"+req.URL.Path) == "/" || strings.Contains(strings.ToLower(req.Header.Get("Content-Type")), "x-www-form-urlencoded") {
		encoded += "&" + string(body)
	}
	for field := range strings.FieldsFuncSeq(encoded, func(r rune) bool { return r == '&' || r == ';' }) {
		name, value, _ := strings.Cut(field, "=")
		name, _ = url.QueryUnescape(name)
		if strings.EqualFold(name, "Action") || strings.EqualFold(name, "Operation") {
			value, _ = url.QueryUnescape(value)
			actions = append(actions, value)
		}
	}
	for _, target := range req.Header.Values("X-Amz-Target") {
		actions = append(actions, target[strings.LastIndexByte(target, '.')+1:])
	}
	if req.Header["Smithy-Protocol"] != nil {
		actions = append(actions, path.Base(req.URL.Path))
	}
	return actions
}

// issuingCall names the call if it would hand the command a credential of its own.
func issuingCall(req *http.Request, service string, actions []string) string {
	for _, action := range actions {
		if i := slices.IndexFunc(issuing, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(action)) }); i >= 0 {
			return issuing[i]
		}
		if service == "sts" && !slices.Contains(harmless, action) {
			return "this call to STS"
		}
	}
	clean := path.Clean("/" + req.URL.Path)
	switch {
	case (service == "sts" || service == "iam") && (actions == nil || req.Header["Content-Encoding"] != nil):
		return "a call to " + strings.ToUpper(service) + " whose action hush cannot read"
	case service == "s3express" && req.URL.Query().Has("session"):
		return "CreateSession"
	case strings.HasSuffix(clean, "/accessgrantsinstance/dataaccess"):
		return "GetDataAccess"
	case service == "codeartifact" && clean == "/v1/authorization-token":
		return "GetAuthorizationToken"
	case service == "eks-auth", service == "sso-oauth",
		service == "lakeformation" && (strings.HasSuffix(clean, "Credentials") || clean == "/AssumeDecoratedRoleWithSAML"),
		service == "datazone" && (strings.HasSuffix(clean, "/credentials") || req.URL.Query().Has("withSecret")),
		service == "deadline" && strings.HasSuffix(clean, "-roles"),
		service == "finspace-api" && (clean == "/credentials/programmatic" || strings.HasSuffix(clean, "/external-access-details")),
		service == "connect" && strings.HasPrefix(clean, "/user/federate/"):
		return "this call to " + service
	case strings.HasPrefix(clean, "/minio/admin/") && strings.HasPrefix(path.Base(clean), "add-"):
		return "this call to MinIO"
	}
	return ""
}

// refuser returns what writes an error as the request's service would.
func refuser(req *http.Request, service string) func(w http.ResponseWriter, status int, why string) {
	form := strings.Contains(req.Header.Get("Content-Type"), "x-www-form-urlencoded") || req.URL.Query().Has("Action")
	return func(w http.ResponseWriter, status int, why string) {
		why, code := "hush: "+why, "AccessDenied"
		if status != http.StatusForbidden {
			code = "BadGateway"
		}
		var layout string
		switch {
		case service == "" || isS3(service):
			layout = "%s"
		case service == "ec2":
			layout = "<Response><Errors>%s</Errors></Response>"
		case form || service == "route53" || service == "cloudfront":
			layout = "<ErrorResponse>%s</ErrorResponse>"
		default:
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("X-Amzn-Errortype", code+"Exception")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(map[string]string{"__type": code + "Exception", "message": why})
			return
		}
		var message strings.Builder
		_ = xml.EscapeText(&message, []byte(why))
		w.Header().Set("Content-Type", "application/xml")
		w.WriteHeader(status)
		fmt.Fprintf(w, layout, "<Error><Code>"+code+"</Code><Message>"+message.String()+"</Message></Error>")
	}
}
